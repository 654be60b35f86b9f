"""Keeps an edited name, which gives a new topic, from quietly replacing a campaign."""

import logging
from contextlib import closing, suppress

import msgspec
from xxhash import xxh3_64_hexdigest

from ...models.campaign.schema import Campaign
from ...models.primitives.errors import FactionwatchError, InputError
from ..kafka.cluster import Cluster
from ..kafka.identity_topic import SUFFIX, Deployment, campaign_topics, read_identity
from ..kafka.survey import Survey
from ..kafka.topics import Topics
from .state_folder import StateFolder

log = logging.getLogger(__name__)


def factions_hash(campaign: Campaign) -> str:
    """Return what a campaign is known by under another name, or "" if its file sets `topic`."""
    factions = sorted((name, sorted(faction.seeds)) for name, faction in campaign.factions.items())
    return "" if campaign.topic else xxh3_64_hexdigest(msgspec.json.encode(factions))


def check_new_campaign(cluster: Cluster, campaign: Campaign, state: StateFolder) -> None:
    """Refuse to start a campaign that the state folder or its factions show to be an old one."""
    topic, local, factions = campaign.posts_topic, state.deployments(), factions_hash(campaign)
    others = [other for other in campaign_topics(cluster) if other != topic]
    for other in others if local or factions else ():
        identity, deployment = None, Deployment()
        with suppress(FactionwatchError):  # Another team's topic may be closed to us.
            identity, deployment = read_identity(cluster, other + SUFFIX)
        if identity and identity.deployment in local:
            if campaign.topic is None:
                raise _refusal(campaign, other, f"{state.path} has run the campaign")
            log.warning(
                "The posts of %s no longer expire and cannot be erased unless a worker runs it. If "
                "it has ended, delete its topics and %s.",
                *(other, state.path / identity.deployment),
            )
        elif factions and factions == deployment.factions and _has_run(cluster, campaign, other):
            sign = f"The campaign {deployment.name!r} has these factions and seeds"
            raise _refusal(campaign, other, sign)
    here = f" This cluster also has: {', '.join(others[:10])}." if others else ""
    log.info("Starting a new campaign on the topic %s.%s", topic, here)


def _has_run(cluster: Cluster, campaign: Campaign, topic: str) -> bool:
    packs = Topics(msgspec.structs.replace(campaign, topic=topic)).packs
    with cluster.explained(), closing(cluster.admin()) as admin:
        return Survey.take(admin, [packs]).written(packs)


def _refusal(campaign: Campaign, old_topic: str, sign: str) -> InputError:
    return InputError(
        f"{sign} on the topic {old_topic}, and the name {campaign.name!r} would start an empty "
        f'one. To rename it, add `topic = "{old_topic}"` to the file. To start a new campaign, '
        f'add `topic = "{campaign.posts_topic}"`.'
    )
