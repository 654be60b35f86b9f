"""Sends events to a campaign's topic, many to a record."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, Self

from kafka.errors import KafkaError
from msgspec.structs import replace

from ...models.campaign.schema import Campaign
from ...models.primitives.errors import InputError
from ...streams.ingest.events import Event
from ...streams.ingest.formats import encode_event
from ...streams.kafka.cluster import Cluster
from ...streams.kafka.identity_topic import claim_name
from ...streams.kafka.topics import Topics

RECORD_BYTES = (
    128 * 2**10
)  # A longer event goes alone, and the decoders' limits keep it under 1 MB.
_MOST_IN_FLIGHT = 64


def wire_lines(events: Iterable[Event]) -> list[bytes]:
    """Encode events for the topic, without labels, which are the truth about a person."""
    return [encode_event(replace(event, label="") if event.label else event) for event in events]


class EventProducer:
    """Sends events to a campaign's topic.

    Creates the topic if it is missing. Leaving a `with` block waits for Kafka's answer.
    """

    def __init__(self, cluster: Cluster, campaign: Campaign, patience_seconds: int = 120) -> None:
        topics = Topics(campaign)
        topics.create(cluster, [topics.posts])
        if campaign.topic is None:
            claim_name(cluster, campaign)
        self.topic = topics.posts
        self._cluster = cluster
        self._patience = patience_seconds
        self._in_flight: deque[Any] = deque()
        self._producer = cluster.producer(
            delivery_timeout_ms=patience_seconds * 1000,
            request_timeout_ms=min(patience_seconds * 500, 30_000),
            max_block_ms=patience_seconds * 1000,
            reconnect_backoff_max_ms=2000,
            metrics_enabled=False,
        )

    def send(self, events: Iterable[Event]) -> None:
        """Send events, without waiting for Kafka's answer."""
        self.send_lines(wire_lines(events))

    def send_lines(self, lines: Iterable[bytes]) -> None:
        """Send events that are already encoded, without waiting for Kafka's answer."""
        with self._cluster.explained():
            for record in _records(lines):
                self._in_flight.append(self._producer.send(self.topic, record))
                self._wait(_MOST_IN_FLIGHT)

    def send_alone(self, event: Event) -> tuple[int, int]:
        """Send one event as a record of its own, and return the record's partition and offset."""
        with self._cluster.explained():
            sent: Any = self._producer.send(self.topic, encode_event(event)).get(self._patience)
        return sent.partition, sent.offset

    def flush(self) -> None:
        """Return once Kafka has acknowledged everything sent."""
        with self._cluster.explained():
            self._wait(0)

    def close(self) -> None:
        """Disconnect, giving up on whatever Kafka has not acknowledged."""
        with suppress(KafkaError):
            self._producer.close(timeout=1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        try:
            # After a fault in a later file, what was read before it still arrives.
            if kind is None or issubclass(kind, InputError):
                self.flush()
        finally:
            self.close()

    def _wait(self, most: int) -> None:
        while self._in_flight and (len(self._in_flight) > most or self._in_flight[0].is_done):
            self._in_flight.popleft().get(self._patience)


def _records(lines: Iterable[bytes]) -> Iterator[bytes]:
    record: list[bytes] = []
    size = 0
    for line in lines:
        size += len(line) + 1
        if size > RECORD_BYTES and record:
            yield b"\n".join(record)
            record, size = [], len(line) + 1
        record.append(line)
    if record:
        yield b"\n".join(record)
