"""Asks the workers to erase accounts, and waits for their answers."""

import time
from collections.abc import Sequence
from contextlib import suppress

from ...models.campaign.schema import Campaign
from ...models.primitives import codec
from ...streams.ingest.events import Event
from ...streams.kafka.cluster import Cluster
from ...streams.kafka.messages import Message, Receipt
from ...streams.kafka.topics import Topics
from .event_producer import EventProducer

QUIET_SECONDS = 4  # A running worker reports at least every two.


def close_accounts(
    cluster: Cluster, campaign: Campaign, authors: Sequence[str], wait: float
) -> dict[str, int]:
    """Return how many posts were erased of each account that a worker answered for in time."""
    erased: dict[str, int] = {}
    with cluster.reading(Topics(campaign).reports) as reports:
        reports.skip_to_newest()
        with EventProducer(cluster, campaign) as producer:
            sent = {producer.send_alone(Event(kind="close", author=a)): a for a in authors}
        heard = started = time.monotonic()
        while sent and time.monotonic() < min(started + wait, heard + QUIET_SECONDS):
            for record in reports.poll():
                heard = time.monotonic()
                for partition, offset, posts in _closes_in(record.value or b""):
                    if author := sent.pop((partition, offset), None):
                        erased[author] = posts
    return erased


def _closes_in(value: bytes) -> list[tuple[int, int, int]]:
    with suppress(codec.DamagedDataError):
        if isinstance(message := codec.decode(value, Message), Receipt):  # pyright: ignore
            return message.closes
    return []
