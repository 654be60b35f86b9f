"""Writes to Kafka, and does not return until Kafka has the record."""

import asyncio
import logging
from typing import Any

from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaError

from ..kafka.cluster import Cluster
from ..kafka.topics import MAX_MESSAGE_BYTES
from .counters import Counters

LONGEST_WAIT = 2.0

log = logging.getLogger(__name__)


class Producer:
    """Sends a worker's records, trying again until Kafka has each one.

    A retry can store a record twice. Every reader of these topics allows for that.
    """

    def __init__(self, cluster: Cluster, counters: Counters) -> None:
        self.client = AIOKafkaProducer(
            **cluster.settings,
            acks="all",
            max_request_size=MAX_MESSAGE_BYTES,
            request_timeout_ms=15_000,
        )
        self._counters = counters

    async def send(self, topic: str, value: bytes | None, partition: int = 0, **more: Any) -> int:
        """Send a record, and return its offset once Kafka has stored it."""
        wait = 0.1
        while True:
            try:
                sent = await self.client.send_and_wait(topic, value, partition=partition, **more)
                return sent.offset
            except KafkaError as error:
                self._counters.send_failures.inc()
                if wait < LONGEST_WAIT:
                    log.warning("Writing to %s failed, and will be retried: %r", topic, error)
                await asyncio.sleep(wait)
                wait = min(2 * wait, LONGEST_WAIT)
