"""Reads the posts topic in bulk and sends packs, since Faust is slow on single posts."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from contextlib import suppress

import numpy as np
from aiokafka import TopicPartition
from aiokafka.errors import KafkaError

from ...models.primitives import codec
from ..ingest.packs import Batch, Pack, Packer
from ..kafka.cluster import Cluster
from ..kafka.survey import Extent
from ..kafka.topics import Topics
from ..results.cluster_view import ClusterView
from .agents import SESSION_SECONDS
from .aiokafka_internals import BulkConsumer, Run
from .clock import Clock
from .counters import Counters
from .dead_letters import Letter
from .gathering import MOST_ITEMS, Gathering
from .losses import POSITION_BITS, origin_of, unread_gap
from .producer import Producer

LINGER_SECONDS = 0.15  # A batch has a fixed cost, so a trickle is gathered for this long.
LONGEST_LINGER_SECONDS = 2
FILLING_SECONDS = 0.35  # How much longer a batch may take to fill while there is a backlog.
IDLE_SECONDS = 2
FETCH_BYTES = 4 * 2**20


def posts_consumer(cluster: Cluster, topics: Topics, epoch: int) -> BulkConsumer:
    """Make the consumer by which this worker shares the posts topic with the others."""
    return BulkConsumer(
        topics.posts,
        **cluster.settings,
        group_id=topics.intake_group(epoch),
        enable_auto_commit=False,
        auto_offset_reset="earliest",
        isolation_level="read_committed",
        session_timeout_ms=SESSION_SECONDS * 1000,
        heartbeat_interval_ms=1000,
        metadata_max_age_ms=30_000,
        fetch_max_bytes=FETCH_BYTES,
        max_partition_fetch_bytes=FETCH_BYTES // 2,
    )


class Intake:
    """Turns this worker's share of the posts topic into packs, and sets broken records aside."""

    def __init__(
        self,
        consumer: BulkConsumer,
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
        self.on_change: Callable[[], None] = lambda: None  # Called when `lag` changes.
        self._draining = False
        self._topics, self._posts_epoch, self._extent = topics, posts_epoch, extent
        self._view, self._packer, self._producer = view, packer, producer
        self._counters, self._clock = counters, clock
        self._expected: dict[TopicPartition, int] = {}
        self._fetched: deque[Run] = deque()
        self._gathering = self._new_gathering()
        self._waiting: asyncio.Task[list[Run]] | None = None

    async def run(self, agents_behind: Callable[[], bool]) -> None:
        """Forward records until `drain`. An offset is committed once Kafka has its packs."""
        while not self._draining:
            due = self._clock.monotonic() + self._linger()
            if not self._fetched:
                self._fetched += await self._first_runs()
            while self._fetched and not self._gathering.full:
                await self._gather(self._fetched.popleft())
                if not self._fetched:
                    self._fetched += await self._further_runs(due)
            await self._forward()
            await self._note_emptied()
            await self._measure_lag()
            if self.lag < MOST_ITEMS and not self._fetched:
                await asyncio.sleep(due - self._clock.monotonic())
            # Agents that are behind catch up faster on fewer, larger packs.
            while agents_behind() and self._clock.monotonic() < due + FILLING_SECONDS:
                await asyncio.sleep(0.02)

    def drain(self) -> None:
        """Have `run` forward what it has in hand, and return."""
        self._draining = True
        if self._waiting:
            self._waiting.cancel()

    def _new_gathering(self) -> Gathering:
        return Gathering(self._packer, self._posts_epoch, self._clock.time)

    async def _first_runs(self) -> list[Run]:
        self._waiting = asyncio.create_task(self.consumer.runs(0.2 if self.lag else IDLE_SECONDS))
        await asyncio.wait([self._waiting])
        waited, self._waiting = self._waiting, None
        return [] if waited.cancelled() else waited.result()

    async def _further_runs(self, due: float) -> list[Run]:
        """A backlog fills the batch, though that takes several fetches."""
        if runs := await self.consumer.runs(0):
            return runs
        await self._measure_lag()
        in_time = self._clock.monotonic() < due + FILLING_SECONDS
        behind = self.lag > self._gathering.records
        return await self.consumer.runs(0.2) if in_time and behind else []

    async def _gather(self, run: Run) -> None:
        await self._note_start(run)
        if rest := self._gathering.add(run):
            self._fetched.appendleft(rest)
        self._expected[run.place] = self._gathering.ends[run.place]

    def _linger(self) -> float:
        """The more intakes there are, the longer each waits, so a partition gets no more packs."""
        partitions = len(self.consumer.partitions_for_topic(self._topics.posts) or ())
        intakes = partitions / (len(self.consumer.assignment()) or partitions or 1)
        return min(LINGER_SECONDS * intakes, LONGEST_LINGER_SECONDS)

    async def _forward(self) -> None:
        if not self._gathering.records:
            return
        await self._measure_lag()
        gathered, self._gathering = self._gathering, self._new_gathering()
        await asyncio.gather(self._send(gathered.packs()), *map(self._set_aside, gathered.letters))
        self._counters.records.inc(gathered.records)
        # After a rebalance this fails, and the new owner reads the records again.
        with suppress(KafkaError):
            await self.consumer.commit(gathered.ends)

    async def _send(self, packed: Iterable[tuple[int, Pack]]) -> None:
        async def in_order(partition: int, packs: list[Pack]) -> None:
            for pack in packs:
                await self._producer.send(self._topics.packs, codec.encode(pack), partition)

        by_partition = defaultdict(list)
        for partition, pack in packed:
            by_partition[partition].append(pack)
        await asyncio.gather(
            *map(in_order, by_partition.keys(), by_partition.values(), strict=True)
        )

    async def _set_aside(self, letters: list[Letter]) -> None:
        for value, headers in letters:
            await self._producer.send(self._topics.dead_letters, value, headers=headers)
            self._counters.dead_letters.inc()

    async def _note_start(self, run: Run) -> None:
        """Report a gap if the topic's retention has overtaken the workers before this run."""
        place, expected = run.place, self._expected.get(run.place, 0)
        if run.offsets[0] < expected:
            await self._forward()  # Read again after a rebalance. A batch's positions must rise.
        elif run.offsets[0] > expected and run.opens_fetch:
            oldest = (await self.consumer.beginning_offsets([place]))[place]
            if oldest > expected:
                await self._forward()
                await self._note_loss(place, oldest, min(run.stored, self._clock.time()))

    async def _note_emptied(self) -> None:
        """Report a gap where retention has left no record to show it."""
        for place in self.consumer.assignment() - {run.place for run in self._fetched}:
            oldest, end = self._extent(place.partition)
            if oldest == end > self._expected.get(place, 0):
                await self._note_loss(place, oldest, self._clock.time())

    async def _note_loss(self, place: TopicPartition, oldest: int, until: float) -> None:
        if oldest > (await self.consumer.committed(place) or 0):
            self.lag += 1  # So that nothing looks settled until the ledgers have been asked.
            self.on_change()
            while self._view.missing(self._clock.time()):
                await asyncio.sleep(0.1)
            origin = origin_of(self._posts_epoch, place.partition)
            if gap := unread_gap(self._view, origin, oldest, until):
                where = [origin], [(oldest << POSITION_BITS) - 1], [until]
                await self._send(self._packer.pack(Batch([gap], *map(np.array, where))))
        self._expected[place] = oldest

    async def _measure_lag(self) -> None:
        lag, known = self._gathering.records + sum(len(run.values) for run in self._fetched), True
        for place in self.consumer.assignment():
            # A rebalance can take the partition away between these calls.
            with suppress(KafkaError, AssertionError):
                if (end := self.consumer.last_stable_offset(place)) is None:
                    known = False
                else:
                    lag += max(end - await self.consumer.position(place), 0)
        if lag + (not known) != self.lag:
            self.on_change()
        self.lag, self.lag_known = lag + (not known), known
