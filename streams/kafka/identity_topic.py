"""The identity topic, which records for ever how a campaign's posts have been stored.

Its first record with no key is the identity. The records with one are revisions of the deployment.
"""

from contextlib import closing, suppress

from msgspec import Struct

from ...models.campaign.schema import Campaign
from ...models.primitives import codec
from ...models.primitives.errors import FactionwatchError, InputError
from .cluster import Cluster
from .topics import Topics

SUFFIX = ".identity"
EPOCH_BITS = 40  # The ledger numbers a pack by its epoch, and then by its offset in Kafka.
_REVISION = b"deployment"


class Identity(Struct):
    """Records the settings under which a campaign's posts were stored, which cannot change."""

    deployment: str  # Names the local state, so that another cluster's is never mistaken for it.
    key: str
    partitions: int
    languages: list[str]
    stop_words: list[str]
    extra_terms: str
    regions: str


class Deployment(Struct, frozen=True):
    """Records which topics hold a campaign now, and what was lost with earlier ones.

    Offsets start again in a topic that is made again, so they are comparable within an epoch only.
    """

    revision: int = 0
    name: str = ""
    since: float = 0  # When the first worker ran, if that is known.
    topic_ids: dict[str, str] = {}
    epoch: int = 0  # Rises when the posts, packs or ledger topic is made again.
    posts_epoch: int = 0  # The epochs in which these two were last made.
    ledger_epoch: int = 0
    gaps: list[tuple[float, float, str]] = []


def read_identity(cluster: Cluster, topic: str) -> tuple[Identity | None, Deployment]:
    """Return the identity and the latest deployment. Of rival records, the first written counts."""
    identity, latest = None, Deployment()
    with cluster.reading(topic) as reader:
        for record in reader.records():
            if record.key != _REVISION:
                identity = identity or codec.decode(record.value or b"", Identity)
                continue
            with suppress(codec.DamagedDataError):
                deployment = codec.decode(record.value or b"", Deployment)
                latest = deployment if deployment.revision > latest.revision else latest
    return identity, latest


def propose(cluster: Cluster, topic: str, *records: Identity | Deployment) -> None:
    """Write records. Another worker may have been first, so the caller reads the topic again."""
    with cluster.explained(), closing(cluster.producer()) as producer:
        for record in records:
            key = _REVISION if isinstance(record, Deployment) else None
            producer.send(topic, codec.encode(record), key, partition=0).get()


def campaign_topics(cluster: Cluster) -> list[str]:
    """List the posts topics of the campaigns that have been set up on a cluster."""
    with cluster.explained(), closing(cluster.admin()) as admin:
        return sorted(n.removesuffix(SUFFIX) for n in admin.list_topics() if n.endswith(SUFFIX))


def claim_name(cluster: Cluster, campaign: Campaign) -> None:
    """Reserve for a campaign the topic that its name gives, or refuse if another has it."""
    topics, deployment = Topics(campaign), Deployment()
    with suppress(FactionwatchError):  # A collector may be allowed only to write posts.
        identity, deployment = read_identity(cluster, topics.identity)
        if not (identity or deployment.name):
            topics.create(cluster, [topics.identity])
            propose(cluster, topics.identity, Deployment(1, campaign.name))
            _, deployment = read_identity(cluster, topics.identity)
    refuse_namesake(campaign, deployment)


def refuse_namesake(campaign: Campaign, deployment: Deployment) -> None:
    """Refuse a campaign whose name happens to give another campaign's topic."""
    if campaign.topic is None and deployment.name not in ("", campaign.name):
        raise InputError(
            f"The name {campaign.name!r} gives the topic {campaign.posts_topic}, which holds the "
            f"campaign {deployment.name!r}. If this is the same campaign, add `topic = "
            f'"{campaign.posts_topic}"` to its file. If not, give it a `topic` of its own.'
        )
