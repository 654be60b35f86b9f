"""Reads the posts topic in bulk and sends packs, since Faust is slow on single posts."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.errors import KafkaError

from ...models.primitives import codec
from ...models.primitives.arrays import places_in_runs
from ..ingest.events import Event, Skip
from ..ingest.formats import decode_record
from ..ingest.packs import BATCH_ITEMS, Batch, Pack, Packer
from ..kafka.cluster import Cluster
from ..kafka.topics import Topics
from .agents import SESSION_SECONDS
from .clock import Clock
from .counters import Counters
from .producer import Producer

LINGER_SECONDS = 0.15  # A batch has a fixed cost, so a trickle is gathered for this long.
LONGEST_LINGER_SECONDS = 0.5
DEAD_LETTER_BYTES = 2**20
POSITION_BITS = 24  # A position is a record's offset, then an item's place in the record.
LOST_UNREAD = "Kafka deleted posts before a worker read them"


class Decoded(NamedTuple):
    """Holds some records of the posts topic, and the events and skips that they gave."""

    records: list[ConsumerRecord]
    items: list[Event | Skip]
    counts: list[int]  # How many of the items each record gave.


def posts_consumer(cluster: Cluster, topics: Topics) -> AIOKafkaConsumer:
    """Make the consumer by which this worker shares the posts topic with the others."""
    return AIOKafkaConsumer(
        topics.posts,
        **cluster.settings,
        group_id=f"{topics.posts}.intake",
        enable_auto_commit=False,
        auto_offset_reset="earliest",
        isolation_level="read_committed",
        session_timeout_ms=SESSION_SECONDS * 1000,
        heartbeat_interval_ms=1000,
        metadata_max_age_ms=30_000,
    )


class Intake:
    """Turns this worker's share of the posts topic into packs, and sets broken records aside."""

    def __init__(
        self,
        consumer: AIOKafkaConsumer,
        topics: Topics,
        packer: Packer,
        producer: Producer,
        counters: Counters,
        clock: Clock,
    ) -> None:
        self.consumer = consumer
        self.lag = 0
        self.draining = False
        self._topics = topics
        self._packer = packer
        self._producer = producer
        self._counters = counters
        self._clock = clock
        self._expected: dict[TopicPartition, int] = {}

    async def run(self, agents_behind: Callable[[], bool]) -> None:
        """Forward records until `draining`. An offset is committed once Kafka has its packs."""
        while not self.draining:
            started = self._clock.monotonic()
            fetched = await self.consumer.getmany(timeout_ms=200, max_records=BATCH_ITEMS)
            await self._measure_lag(unsent=sum(map(len, fetched.values())))
            for place, records in fetched.items():
                await self._note_losses(place, records)
            for decoded in _decoded([record for records in fetched.values() for record in records]):
                await self._forward(decoded)
            if fetched:
                # After a rebalance this fails, and the new owner reads the records again.
                with suppress(KafkaError):
                    await self.consumer.commit({place: self._expected[place] for place in fetched})
            await self._measure_lag(unsent=0)
            if self.lag < BATCH_ITEMS:
                await asyncio.sleep(started + self._linger() - self._clock.monotonic())
            # Agents that are behind catch up faster on fewer, larger packs.
            while agents_behind() and self._clock.monotonic() < started + LONGEST_LINGER_SECONDS:
                await asyncio.sleep(0.01)

    def _linger(self) -> float:
        """Every intake sends to every partition, so the more there are, the longer each waits."""
        partitions = len(self.consumer.partitions_for_topic(self._topics.posts) or ())
        intakes = partitions / (len(self.consumer.assignment()) or partitions or 1)
        return min(LINGER_SECONDS * max(intakes / 3, 1), LONGEST_LINGER_SECONDS)

    async def _forward(self, decoded: Decoded) -> None:
        records, items, counts = decoded.records, decoded.items, np.array(decoded.counts)
        sources = np.repeat(np.arange(len(records)), counts)
        origins, offsets, stamps = (
            np.fromiter(map(attrgetter(name), records), np.int64, len(records))[sources]
            for name in ("partition", "offset", "timestamp")
        )
        now = self._clock.time()
        arrivals = np.where(stamps > 0, np.minimum(stamps / 1000, now), now)
        positions = offsets << POSITION_BITS | places_in_runs(sources)
        broken = [
            self._set_aside(records[sources[index]], item)
            for index, item in enumerate(items)
            if type(item) is Skip and item.broken
        ]
        await asyncio.gather(self._send(Batch(items, origins, positions, arrivals)), *broken)
        self._counters.records.inc(len(records))

    async def _send(self, batch: Batch) -> None:
        async def in_order(partition: int, packs: list[Pack]) -> None:
            for pack in packs:
                await self._producer.send(self._topics.packs, codec.encode(pack), partition)

        by_partition = defaultdict(list)
        for partition, pack in self._packer.pack(batch):
            by_partition[partition].append(pack)
        await asyncio.gather(*map(in_order, by_partition.keys(), by_partition.values()))

    async def _set_aside(self, record: ConsumerRecord, skip: Skip) -> None:
        origin = f"{record.topic}:{record.partition}:{record.offset}"
        headers = {"reason": skip.reason, "detail": skip.detail, "origin": origin}
        await self._producer.send(
            self._topics.dead_letters,
            (skip.raw or record.value or b"")[:DEAD_LETTER_BYTES],
            headers=[(name, text.encode(errors="replace")) for name, text in headers.items()],
        )
        self._counters.dead_letters.inc()

    async def _note_losses(self, place: TopicPartition, records: list[ConsumerRecord]) -> None:
        """Report a gap if the topic's retention has overtaken the workers."""
        first = records[0]
        if first.offset != self._expected.get(place):
            committed = await self.consumer.committed(place)
            oldest = (await self.consumer.beginning_offsets([place]))[place]
            if committed is not None and committed < oldest:
                where = [place.partition], [(oldest << POSITION_BITS) - 1], [first.timestamp / 1000]
                gap = Event(kind="gap", text=LOST_UNREAD)
                await self._send(Batch([gap], *map(np.array, where)))
        self._expected[place] = records[-1].offset + 1

    async def _measure_lag(self, unsent: int) -> None:
        lag = unsent
        for place in self.consumer.assignment():
            # A rebalance can take the partition away between these calls.
            with suppress(KafkaError, AssertionError):
                if (end := self.consumer.last_stable_offset(place)) is not None:
                    lag += max(end - await self.consumer.position(place), 0)
        self.lag = lag


def _decoded(records: list[ConsumerRecord]) -> Iterator[Decoded]:
    """In batches of bounded size, since one record can hold thousands of posts."""
    items, counts, start = [], [], 0
    for end, record in enumerate(records, 1):
        decoded = decode_record(record.value or b"")
        items += decoded
        counts.append(len(decoded))
        if len(items) >= BATCH_ITEMS or end == len(records):
            yield Decoded(records[start:end], items, counts)
            items, counts, start = [], [], end
