"""Looks after this worker's partitions: loads them, feeds them packs and runs their jobs."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

import faust
from faust.types import TP, Message

from ...models.primitives import codec
from ..ingest.packs import Note, Pack
from ..kafka.topics import Topics
from ..results.cluster_view import ClusterView
from ..state.ledger import Store
from ..state.partition import Partition
from ..state.report import PartitionReport
from .control_channel import ControlChannel
from .counters import Counters
from .faust_internals import TablePartition
from .intake import LOST_UNREAD
from .partition_task import PartitionTask, RevokedError
from .producer import Producer

TICK_SECONDS = 0.05
SCRUB_SECONDS = 3600
_OWN_ORIGIN = 2**31  # Notes made here have an origin that no partition of the posts topic has.


class PartitionManager:
    def __init__(
        self,
        app: faust.App,
        topics: Topics,
        view: ClusterView,
        control: ControlChannel,
        producer: Producer,
        counters: Counters,
        new_partition: Callable[[int, Store], Partition],
    ) -> None:
        self.tasks: dict[int, PartitionTask] = {}
        self.recovered = False
        self._app, self._topics, self._view, self._control = app, topics, view, control
        self._producer, self._counters, self._new_partition = producer, counters, new_partition
        self._next_scrub = time.monotonic() + SCRUB_SECONDS
        self._generation: int | None = None
        self._answered: dict[tuple[PartitionTask, type], object] = {}

    @property
    def stable(self) -> bool:
        """Whether the tasks are those that Kafka has assigned, and their tables recovered."""
        return self._generation == self._app.consumer_generation_id and not self._app.rebalancing

    @property
    def lag(self) -> int:
        lag = 0
        for number, task in self.tasks.items():
            with suppress(AssertionError):  # A rebalance has just taken the partition.
                end = self._app.consumer.highwater(TP(self._topics.packs, number)) or 0
                lag += max(end - task.partition.ledger.next_offset, 0) + (not task.stored)
        return lag

    def reports(self) -> list[PartitionReport]:
        """A partition speaks once it has a model's sums, so a takeover shows no empty figures."""
        reports = [task.partition.report() for task in self.tasks.values() if task.loaded]
        return [report for report in reports if report.totals]

    def drop_unassigned(self, assigned: set[TP]) -> None:
        for number in list(self.tasks):
            if TP(self._topics.packs, number) not in assigned:
                self.tasks.pop(number).revoked = True

    async def take(self, message: Message) -> None:
        """The packs agent's work. The ledger decides what comes next, not Kafka's commits."""
        while not self.stable:
            await asyncio.sleep(TICK_SECONDS)
        if not (task := self.tasks.get(message.partition)):
            return
        expected = task.partition.ledger.next_offset
        if message.offset < expected:
            return
        try:
            pack = codec.decode(message.value or b"", Pack)
        except codec.DamagedDataError:
            pack = Pack.of_notes([Note(_OWN_ORIGIN, message.offset, "damaged_pack")])
        if message.offset > expected:
            oldest = await self._app.consumer.earliest_offsets(message.tp)
            if oldest[message.tp] < message.offset:
                await self._seek(task, max(expected, oldest[message.tp]))
                return
            lost = message.timestamp, message.timestamp
            pack.notes.append(Note(_OWN_ORIGIN + 1, message.offset, LOST_UNREAD, lost))
        await task.add(message.offset, pack)
        self._counters.events.inc(len(pack.rows))

    async def run(self) -> None:
        """One job at a time, as a partition requires."""
        while True:
            await asyncio.sleep(TICK_SECONDS)
            with suppress(RevokedError):
                if self._app.rebalancing or not self._app.tables.actives_ready:
                    continue
                if not self.stable:
                    await self._take_over()
                for job in (self._aggregate, self._tidy):
                    for task in list(self.tasks.values()):
                        await self._urgent_jobs()
                        if self.stable:
                            await job(task)
                self.recovered |= self.stable
                if time.monotonic() > self._next_scrub:
                    await self._scrub()

    async def _urgent_jobs(self) -> None:
        for job in (self._rescore, self._sample):
            for task in list(self.tasks.values()):
                if self.stable:
                    await job(task)
            self.recovered |= self.stable

    async def _take_over(self) -> None:
        generation = self._app.consumer_generation_id
        assigned = self._app.assignor.assigned_actives()
        self.drop_unassigned(assigned)
        for number in sorted(tp.partition for tp in assigned if tp.topic == self._topics.packs):
            if old := self.tasks.get(number):
                if old.loaded and await old.matches_table():
                    continue
                old.revoked = True
            if generation != self._app.consumer_generation_id:
                return
            ledger, tallies = self._tables(number)
            task = PartitionTask(
                self._new_partition(number, ledger), ledger, tallies, self._producer
            )
            self.tasks[number] = task
            task.partition.adopt(self._view.newest.version.id, self._view.newest.model)
            await task.load()
        self._answered.clear()
        for task in list(self.tasks.values()):
            await self._seek(task, task.partition.ledger.next_offset)
        self._generation = generation

    async def _seek(self, task: PartitionTask, offset: int) -> None:
        if not self._app.rebalancing and not task.revoked:
            await self._app.consumer.seek(TP(self._topics.packs, task.partition.number), offset)

    async def _rescore(self, task: PartitionTask) -> None:
        view, scorings = self._view, task.partition.scorings
        for version in scorings.keys() - {view.shown().version.id, view.newest.version.id}:
            if view.newest.version.id in scorings:
                del scorings[version]
        if view.newest.version.id not in scorings:
            await task.run(task.partition.rescore(view.newest.version.id, view.newest.model))

    async def _sample(self, task: PartitionTask) -> None:
        request, campaign = self._control.sample_request, self._view.newest.version.fingerprint
        if request and request.fingerprint == campaign and self._is_new(task, request):
            for part in await task.run(task.partition.sample(request)):
                await self._producer.send(self._topics.samples, codec.encode(part))

    async def _aggregate(self, task: PartitionTask) -> None:
        request, partition = self._control.aggregates_request, task.partition
        if request and request.version_id in partition.scorings and self._is_new(task, request):
            await self._control.tell(await task.run(partition.aggregate(request)))

    async def _tidy(self, task: PartitionTask) -> None:
        if (version := self._view.newest.version.id) in task.partition.scorings:
            await task.tidy(version, time.time() - self._view.campaign.expire_days * 86400)

    async def _scrub(self) -> None:
        """Erased posts linger in RocksDB's old files, and in partitions that have moved away."""
        self._next_scrub = time.monotonic() + SCRUB_SECONDS
        for number in range(self._view.campaign.partitions):
            for table in self._tables(number):
                if number in self.tasks:
                    await asyncio.to_thread(table.compact)
                elif self.stable:
                    table.discard()

    def _tables(self, number: int) -> list[TablePartition]:
        return [TablePartition(self._app.tables[name], number) for name in ("ledger", "tallies")]

    def _is_new(self, task: PartitionTask, request: object) -> bool:
        new = self._answered.get((task, type(request))) is not request
        self._answered[task, type(request)] = request
        return new
