"""A worker's checks before it starts: the topics, the campaign and the state folder must agree."""

import logging
import time
from contextlib import closing, suppress

from msgspec.structs import replace

from ...models.campaign.schema import Campaign
from ...models.primitives.errors import FactionwatchError, InputError
from ..ingest.pseudonyms import Pseudonyms
from ..kafka.cluster import Cluster
from ..kafka.identity_topic import (
    SUFFIX,
    Deployment,
    Identity,
    campaign_topics,
    propose,
    read_identity,
    refuse_namesake,
)
from ..kafka.layout import create_missing, mend
from ..kafka.survey import Survey
from ..kafka.topics import TEXT_RETENTION, Topics
from ..state.progress import MAX_GAPS
from .identity import identity_of, refuse_mismatch
from .state_folder import Membership, StateFolder

MOST_EPOCHS = 1000  # How far to look for the groups of an earlier deployment.
LOST_LEDGER = "Kafka lost the stored posts"
LOST_QUEUE = "A topic was made again, and any posts that waited in it are lost"

log = logging.getLogger(__name__)


def join(
    cluster: Cluster,
    campaign: Campaign,
    pseudonyms: Pseudonyms,
    state: StateFolder,
    rewound_epoch: int | None = None,
) -> Membership:
    """Set up the topics and record any that were made again, or refuse with the remedy.

    `rewound_epoch` is an epoch in which the packs topic was found to have lost its newest records.
    """
    topics, mine = Topics(campaign), identity_of(campaign, pseudonyms)
    identity, deployment = read_identity(cluster, topics.identity)
    refuse_namesake(campaign, deployment)  # Before any topic is changed to suit a mistaken file.
    if identity:
        refuse_mismatch(identity, mine, topics.posts)
    elif not state.saved():
        _check_new_campaign(cluster, campaign, state)
    survey = _prepare(cluster, topics)
    while True:
        identity, deployment = read_identity(cluster, topics.identity)
        if not identity:
            identity, first = _founding(cluster, campaign, mine, survey, state.saved())
            first = replace(first, revision=deployment.revision + 1)
            propose(cluster, topics.identity, identity, first)
            continue
        refuse_namesake(campaign, deployment)
        refuse_mismatch(identity, mine, topics.posts)
        revised = _revised(deployment, campaign, survey, deployment.epoch == rewound_epoch)
        if revised == deployment:
            return Membership(identity, deployment)
        propose(cluster, topics.identity, replace(revised, revision=deployment.revision + 1))
        survey = _survey(cluster, topics)


def _prepare(cluster: Cluster, topics: Topics) -> Survey:
    with cluster.explained(), closing(cluster.admin()) as admin:
        create_missing(admin, topics.of_workers)
        findings = mend(admin, topics.of_workers, unread=[topics.posts, topics.packs])
    for line in findings.changed + findings.left:
        log.warning("%s", line)
    return _survey(cluster, topics)


def _survey(cluster: Cluster, topics: Topics) -> Survey:
    with cluster.explained(), closing(cluster.admin()) as admin:
        return Survey.take(admin, topics.of_workers)


def _check_new_campaign(cluster: Cluster, campaign: Campaign, state: StateFolder) -> None:
    """An edited name gives a new topic, which must not quietly replace the old one."""
    topic, local = campaign.posts_topic, state.deployments()
    others = [other for other in campaign_topics(cluster) if other != topic]
    for other in others if local else ():
        identity = None
        with suppress(FactionwatchError):  # Another team's topic may be closed to us.
            identity, _ = read_identity(cluster, other + SUFFIX)
        if not identity or identity.deployment not in local:
            continue
        if campaign.topic is None:
            raise InputError(
                f"{state.path} has run the campaign on the topic {other}, and the name "
                f"{campaign.name!r} would start an empty one. To rename it, add `topic = "
                f'"{other}"` to the file. To start a new campaign, add `topic = "{topic}"`.'
            )
        log.warning(
            "The posts of %s no longer expire and cannot be erased unless a worker runs it. If it "
            "has ended, delete its topics and %s.",
            *(other, state.path / identity.deployment),
        )
    here = f" This cluster also has: {', '.join(others[:10])}." if others else ""
    log.info("Starting a new campaign on the topic %s.%s", topic, here)


def _founding(
    cluster: Cluster, campaign: Campaign, mine: Identity, survey: Survey, saved: Membership | None
) -> tuple[Identity, Deployment]:
    """Return what to write to an empty identity topic."""
    topics = Topics(campaign)
    stored = survey.written(topics.ledger)
    if saved and (stored or survey.written(topics.packs)):
        log.warning("%s was lost, and is restored from the state folder.", topics.identity)
        return saved.identity, saved.deployment
    if saved:  # Its topics' ids will show what was lost.
        log.warning("Kafka no longer holds the stored posts of %s.", topics.posts)
        return mine, replace(saved.deployment, name=campaign.name)
    if stored:
        raise InputError(
            f"{topics.identity} is empty, so nothing shows how the posts in {topics.ledger} were "
            "stored. First start a worker whose state folder has run this campaign, or restore the "
            "topic, or set a new `topic` and feed the posts again."
        )
    # The offsets of an earlier deployment's group would skip posts that this one has never read.
    with cluster.explained(), closing(cluster.admin()) as admin:
        groups = {group["group_id"] for group in admin.list_groups()}
    used = [epoch for epoch in range(MOST_EPOCHS) if topics.intake_group(epoch) in groups]
    epoch = max(used, default=-1) + 1
    return mine, Deployment(0, campaign.name, time.time(), _ids(topics, survey), epoch)


def _revised(before: Deployment, campaign: Campaign, survey: Survey, rewound: bool) -> Deployment:
    """In a new epoch, workers read the posts and packs topics again from their start."""
    topics = Topics(campaign)
    ids = _ids(topics, survey)
    after = replace(before, name=campaign.name, topic_ids=ids)
    remade = {name for name in ids if before.topic_ids.get(name, ids[name]) != ids[name]}
    remade |= {topics.packs} if rewound else set()
    if not remade:
        return after
    log.warning("Made again: %s. Reading all that Kafka still has.", ", ".join(sorted(remade)))
    epoch, gaps = before.epoch + 1, list(before.gaps)

    def holds_every_post(topic: str, made_in: int) -> bool:
        return topic not in remade and not made_in and survey.whole(topic)

    if not holds_every_post(topics.posts, before.posts_epoch):
        if topics.ledger in remade and not holds_every_post(topics.packs, before.epoch):
            gaps.append(_gap(before, campaign.expire_days * 86400, LOST_LEDGER))
        elif remade != {topics.ledger}:
            gaps.append(_gap(before, TEXT_RETENTION / 1000, LOST_QUEUE))
    return replace(
        after,
        epoch=epoch,
        posts_epoch=epoch if topics.posts in remade else before.posts_epoch,
        ledger_epoch=epoch if topics.ledger in remade else before.ledger_epoch,
        gaps=gaps[-MAX_GAPS:],
    )


def _ids(topics: Topics, survey: Survey) -> dict[str, str]:
    return {name: survey.ids.get(name, "") for name in (topics.posts, topics.packs, topics.ledger)}


def _gap(deployment: Deployment, longest: float, reason: str) -> tuple[float, float, str]:
    now = time.time()
    return max(now - longest, deployment.since), now, reason
