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
from ..kafka.survey import Extent
from ..kafka.topics import Topics
from ..results.cluster_view import ClusterView
from .agents import SESSION_SECONDS
from .clock import Clock
from .counters import Counters
from .dead_letters import dead_letters
from .losses import POSITION_BITS, origin_of, unread_gap
from .producer import Producer

LINGER_SECONDS = 0.15  # A batch has a fixed cost, so a trickle is gathered for this long.
LONGEST_LINGER_SECONDS = 0.5
_BROKER_TIME = 1  # The timestamp type that Kafka calls LogAppendTime.


class Decoded(NamedTuple):
    """Holds some records of the posts topic, and the events and skips that they gave."""

    records: list[ConsumerRecord]
    items: list[Event | Skip]
    counts: list[int]  # How many of the items each record gave.


def posts_consumer(cluster: Cluster, topics: Topics, epoch: int) -> AIOKafkaConsumer:
    """Make the consumer by which this worker shares the posts topic with the others."""
    return AIOKafkaConsumer(
        topics.posts,
        **cluster.settings,
        group_id=topics.intake_group(epoch),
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
        posts_epoch: int,
        extent: Callable[[int], Extent],
        view: ClusterView,
        packer: Packer,
        producer: Producer,
        counters: Counters,
        clock: Clock,
    ) -> None:
        self.consumer = consumer
        self.lag = 1  # Until Kafka has said, nothing may look settled.
        self.lag_known = False
        self.draining = False
        self._topics, self._posts_epoch, self._extent = topics, posts_epoch, extent
        self._view, self._packer, self._producer = view, packer, producer
        self._counters, self._clock = counters, clock
        self._expected: dict[TopicPartition, int] = {}

    async def run(self, agents_behind: Callable[[], bool]) -> None:
        """Forward records until `draining`. An offset is committed once Kafka has its packs."""
        while not self.draining:
            started = self._clock.monotonic()
            fetched = await self.consumer.getmany(timeout_ms=200, max_records=BATCH_ITEMS)
            await self._measure_lag(unsent=sum(map(len, fetched.values())))
            await self._note_losses(fetched)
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
        partitions, offsets = (
            np.fromiter(map(attrgetter(name), records), np.int64, len(records))[sources]
            for name in ("partition", "offset")
        )
        origins = origin_of(self._posts_epoch, 0) + partitions
        arrivals = self._arrivals(records)[sources]
        positions = offsets << POSITION_BITS | places_in_runs(sources)
        skips = defaultdict(list)
        for index, item in enumerate(items):
            if type(item) is Skip and item.broken:
                skips[sources[index]].append(item)
        broken = [self._set_aside(records[source], own) for source, own in skips.items()]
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

    async def _set_aside(self, record: ConsumerRecord, skips: list[Skip]) -> None:
        for value, headers in dead_letters(record, skips):
            await self._producer.send(self._topics.dead_letters, value, headers=headers)
            self._counters.dead_letters.inc()

    async def _note_losses(self, fetched: dict[TopicPartition, list[ConsumerRecord]]) -> None:
        """Report a gap wherever the topic's retention has overtaken the workers."""
        for place in self.consumer.assignment() | fetched.keys():
            expected, until = self._expected.get(place, 0), self._clock.time()
            oldest, end = self._extent(place.partition)
            if records := fetched.get(place):
                oldest, until = records[0].offset, float(self._arrivals(records[:1])[0])
                if oldest != expected:
                    oldest = (await self.consumer.beginning_offsets([place]))[place]
            if (records or oldest == end) and oldest > expected:
                await self._note_loss(place, oldest, until)
            if records:
                self._expected[place] = records[-1].offset + 1

    async def _note_loss(self, place: TopicPartition, oldest: int, until: float) -> None:
        if oldest > (await self.consumer.committed(place) or 0):
            self.lag += 1  # So that nothing looks settled until the ledgers have been asked.
            while self._view.missing(self._clock.time()):
                await asyncio.sleep(0.1)
            origin = origin_of(self._posts_epoch, place.partition)
            if gap := unread_gap(self._view, origin, oldest, until):
                where = [origin], [(oldest << POSITION_BITS) - 1], [until]
                await self._send(Batch([gap], *map(np.array, where)))
        self._expected[place] = oldest

    def _arrivals(self, records: list[ConsumerRecord]) -> np.ndarray:
        """Expiry counts from arrival, so only a broker's own timestamp is believed."""
        stamps = [r.timestamp if r.timestamp_type == _BROKER_TIME else np.inf for r in records]
        return np.minimum(np.array(stamps) / 1000, self._clock.time())

    async def _measure_lag(self, unsent: int) -> None:
        lag, known = unsent, True
        for place in self.consumer.assignment():
            # A rebalance can take the partition away between these calls.
            with suppress(KafkaError, AssertionError):
                if (end := self.consumer.last_stable_offset(place)) is None:
                    known = False
                else:
                    lag += max(end - await self.consumer.position(place), 0)
        self.lag, self.lag_known = lag + (not known), known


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
