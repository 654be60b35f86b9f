"""A campaign's topics, and the partitions and settings that each should have."""

from collections.abc import Iterable
from contextlib import closing

from ...models.campaign.schema import Campaign
from .cluster import Cluster
from .layout import DAY, HOUR, MINUTE, Layout, create_missing

MAX_MESSAGE_BYTES = 8 * 2**20  # On the workers' own topics. The posts topic keeps Kafka's limit.
TEXT_RETENTION = 3 * DAY
# Kafka compacts closed segments only, and closes one only when it is written to. So compacted
# topics are regularly sent this key with no value.
ROLL, ROLL_SECONDS = (b"roll", None), 600

_DELETED = {"cleanup.policy": "delete"}
_LARGE = {"max.message.bytes": MAX_MESSAGE_BYTES}
_FOR_EVER = {"retention.ms": -1, "retention.bytes": -1}
_AT_MOST_A_GIGABYTE = {"retention.bytes": 2**30, "segment.bytes": 2**27}
# Otherwise a producer's old timestamps would have Kafka delete posts before they are read.
_BROKER_TIME = {"message.timestamp.type": "LogAppendTime"}


def _kept_for(retention: int) -> dict[str, int]:
    # Kafka deletes whole segments only, so they must be short too.
    return {"retention.ms": retention, "segment.ms": min(retention, 6 * HOUR)}


def _compacted(partitions: int, lag: int, *, exact: bool = False) -> Layout:
    within = {"max.compaction.lag.ms": lag, "segment.ms": lag}
    return Layout(partitions, {"cleanup.policy": "compact"} | _LARGE, within, exact=exact)


class Topics:
    """Names a campaign's topics, and gives the layout of each."""

    def __init__(self, campaign: Campaign) -> None:
        self.posts = base = campaign.posts_topic
        self.scores = f"{base}.scores"
        self.dead_letters = f"{base}.dead-letters"
        self.packs = f"{base}.packs"
        self.ledger = f"{base}.ledger"
        self.tallies = f"{base}.tallies"
        self.reports = f"{base}.reports"
        self.samples = f"{base}.samples"
        self.models = f"{base}.models"
        self.identity = f"{base}.identity"
        self.forgotten = f"{base}.forgotten"
        many, own, text = campaign.partitions, _DELETED | _LARGE, _kept_for(TEXT_RETENTION)
        self.layouts = {
            self.posts: Layout(many, {}, _DELETED | text | _BROKER_TIME),
            self.packs: Layout(many, own, text, exact=True),
            self.dead_letters: Layout(1, own, text),
            self.ledger: _compacted(many, DAY, exact=True),
            self.tallies: _compacted(many, HOUR, exact=True),
            self.models: _compacted(1, 10 * MINUTE),
            self.reports: Layout(1, own, _kept_for(10 * MINUTE)),
            self.samples: Layout(1, own, _kept_for(10 * MINUTE)),
            self.scores: Layout(1, own, _kept_for(7 * DAY) | _AT_MOST_A_GIGABYTE),
            self.identity: Layout(1, _DELETED | _FOR_EVER, {}),
            self.forgotten: Layout(1, {}, _DELETED | _FOR_EVER),
        }

    @property
    def of_workers(self) -> dict[str, Layout]:
        """The layouts of the topics that a worker cannot run without."""
        return {name: layout for name, layout in self.layouts.items() if name != self.forgotten}

    def intake_group(self, epoch: int) -> str:
        """Name the group that reads the posts topic. Each epoch's reads it from the start."""
        return f"{self.posts}.intake.{epoch}" if epoch else f"{self.posts}.intake"

    def create(self, cluster: Cluster, names: Iterable[str] | None = None) -> None:
        """Create those that are missing, all by default, with the cluster's replication."""
        with cluster.explained(), closing(cluster.admin()) as admin:
            create_missing(admin, {name: self.layouts[name] for name in names or self.layouts})
