"""Writes to Kafka, and does not return until Kafka has the record."""

import asyncio
import logging
from typing import Any

from aiokafka import AIOKafkaProducer
from aiokafka.errors import BrokerResponseError, KafkaError

from ...models.primitives.errors import FactionwatchError
from ..kafka.cluster import Cluster
from ..kafka.topics import MAX_MESSAGE_BYTES
from .clock import Clock
from .counters import Counters

LONGEST_WAIT = 2.0
STALL_SECONDS = 10  # A write that has waited this long counts as stalled.
LOG_SECONDS = 30

log = logging.getLogger(__name__)


class RefusedWriteError(FactionwatchError):
    """Says that Kafka has refused a record for a reason that trying again cannot change."""


def producer_client(cluster: Cluster) -> AIOKafkaProducer:
    """Make the client through which a worker writes."""
    return AIOKafkaProducer(
        **cluster.settings,
        acks="all",
        max_request_size=MAX_MESSAGE_BYTES,
        request_timeout_ms=15_000,
    )


class Producer:
    """Sends a worker's records, trying again for as long as that can help.

    A retry can store a record twice. Every reader of these topics allows for that.
    """

    def __init__(self, client: AIOKafkaProducer, counters: Counters, clock: Clock) -> None:
        self.client = client
        self._counters, self._clock = counters, clock
        self._waiting: dict[object, tuple[float, str]] = {}  # Since when, and for which topic.
        self._logged = -float("inf")

    @property
    def stalled(self) -> str | None:
        """The topic, if any, that has kept a write waiting for too long."""
        since, topic = next(iter(self._waiting.values()), (float("inf"), None))
        return topic if since < self._clock.monotonic() - STALL_SECONDS else None

    async def send(self, topic: str, value: bytes | None, partition: int = 0, **more: Any) -> int:
        """Send a record, and return its offset once Kafka has stored it."""
        self._waiting[write := object()] = self._clock.monotonic(), topic
        wait = 0.1
        try:
            while True:
                try:
                    sent = await self.client.send_and_wait(
                        topic, value, partition=partition, **more
                    )
                    return sent.offset
                except KafkaError as error:
                    self._failed(topic, error)
                await asyncio.sleep(wait)
                wait = min(2 * wait, LONGEST_WAIT)
        finally:
            del self._waiting[write]

    def _failed(self, topic: str, error: KafkaError) -> None:
        self._counters.send_failures.inc()
        if isinstance(error, BrokerResponseError) and not error.retriable:
            raise RefusedWriteError(f"Kafka refused a write to {topic}: {error}")
        if (now := self._clock.monotonic()) >= self._logged + LOG_SECONDS:
            log.warning("Writing to %s failed, and will be retried: %r", topic, error)
            self._logged = now
