"""Looks after this worker's partitions: loads them, feeds them packs and runs their jobs."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from ...models.primitives import codec
from ...models.primitives.memory import release_memory
from ..kafka.topics import Topics
from ..results.cluster_view import ClusterView
from ..state.ledger import Store
from ..state.partition import Partition
from ..state.report import PartitionReport
from .agents import Record
from .clock import Clock
from .control_channel import ControlChannel
from .faust_internals import Assignment
from .pack_reader import PackReader
from .partition_task import PartitionTask, RevokedError
from .producer import Producer

TICK_SECONDS, IDLE_SECONDS = 0.05, 2
SCRUB_SECONDS = 3600
FIRST_SCRUB_SECONDS = 300  # Sooner, or a worker that often restarts would never scrub.


class PartitionManager:
    """Keeps a running partition task for each partition that Kafka assigns to this worker."""

    def __init__(
        self,
        assignment: Assignment,
        topics: Topics,
        view: ClusterView,
        control: ControlChannel,
        producer: Producer,
        packs: PackReader,
        new_partition: Callable[[int, Store], Partition],
        clock: Clock,
    ) -> None:
        self.tasks: dict[int, PartitionTask] = {}  # By partition.
        self.recovered = False  # Until the first assignment is loaded and scored.
        self.on_change: Callable[[], None] = lambda: None  # Called when it has new figures.
        self._assignment, self._topics, self._view = assignment, topics, view
        self._control, self._producer, self._packs = control, producer, packs
        self._new_partition, self._clock = new_partition, clock
        self._next_scrub = clock.monotonic() + FIRST_SCRUB_SECONDS
        self._generation: int | None = None
        self._answered: dict[tuple[PartitionTask, type], object] = {}

    @property
    def stable(self) -> bool:
        """Whether the tasks are those that Kafka has assigned, and their tables recovered."""
        return self._generation is not None and self._generation == self._assignment.generation

    @property
    def lag(self) -> int:
        """How many packs wait to be merged or stored."""
        return sum(self._packs.lag(task) + (not task.stored) for task in self.tasks.values())

    def progress(self) -> object:
        """Return a value that changes as tables are recovered, ledgers loaded and packs merged."""
        ledgers = [task.partition.ledger.next_offset for task in self.tasks.values()]
        return self._assignment.progress, ledgers

    def next_offsets(self) -> dict[int, int]:
        """Return the offset of each loaded partition's next pack."""
        return {n: self._packs.next_offset(task) for n, task in self.tasks.items() if task.loaded}

    def reports(self) -> list[PartitionReport]:
        """Return the figures of the partitions that have any, so a takeover shows no zeros."""
        reports = [task.report() for task in self.tasks.values()]
        return [report for report in reports if report and report.totals]

    def drop_unassigned(self, assigned: list[int]) -> None:
        """Stop working on the partitions that have gone to other workers."""
        for number in self.tasks.keys() - assigned:
            self.tasks.pop(number).revoked = True
        self._control.jobs()

    async def take(self, record: Record) -> None:
        """Give one record of the packs topic to its partition, if this worker still has that."""
        while not self.stable:
            await asyncio.sleep(TICK_SECONDS)
        if task := self.tasks.get(record.partition):
            await self._packs.take(task, record)
            self.on_change()

    async def run(self) -> None:
        """Follow Kafka's assignments and run the partitions' jobs, one job at a time."""
        while True:
            # The old model's scoring is let go as soon as every partition has the new one.
            changing = any(len(task.partition.scorings) > 1 for task in self.tasks.values())
            await self._control.jobs.wait(
                TICK_SECONDS if changing or not self.stable else IDLE_SECONDS
            )
            with suppress(RevokedError):
                if (generation := self._assignment.generation) is None:
                    continue
                if not self.stable:
                    self.on_change()
                    await self._take_over(generation)
                for job in (self._aggregate, self._tidy):
                    for task in list(self.tasks.values()):
                        await self._urgent_jobs()
                        if self.stable:
                            await job(task)
                self.recovered |= self.stable
                if self._clock.monotonic() > self._next_scrub:
                    await self._scrub()

    async def save_tallies(self) -> None:
        """Save every partition's tallies now, for the next owner to serve from."""
        for task in list(self.tasks.values()):
            await task.save_tallies(self._view.newest.version.id)

    async def _urgent_jobs(self) -> None:
        for job in (self._rescore, self._sample):
            for task in list(self.tasks.values()):
                if self.stable:
                    await job(task)
            self.recovered |= self.stable

    async def _take_over(self, generation: int) -> None:
        self.drop_unassigned(assigned := self._assignment.partitions())
        for number in assigned:
            if old := self.tasks.get(number):
                if old.loaded and await old.matches_table():
                    continue
                old.revoked = True
            if generation != self._assignment.generation:
                return
            ledger, tallies = self._assignment.tables(number)
            partition = self._new_partition(number, ledger)
            task = PartitionTask(partition, ledger, tallies, self._producer, self._clock)
            self.tasks[number] = task
            task.open(self._view.newest.version.id, self._view.newest.model)
        # All show their saved figures before the first is indexed.
        for task in list(self.tasks.values()):
            if generation != self._assignment.generation:
                return
            if not task.loaded:
                await task.load(self._packs.whole_from)
        self._answered.clear()
        for number, task in list(self.tasks.items()):
            await self._assignment.seek(number, self._packs.next_offset(task))
        await self._assignment.skip_old_samples()
        self._generation = generation

    async def _rescore(self, task: PartitionTask) -> None:
        view, scorings = self._view, task.partition.scorings
        if scorings.keys() == {view.newest.version.id}:
            return
        for version in scorings.keys() - {view.shown().version.id, view.newest.version.id}:
            if view.newest.version.id in scorings:
                del scorings[version]
                if all(len(other.partition.scorings) < 2 for other in self.tasks.values()):
                    release_memory()  # Before the next training needs it.
                self.on_change()
        if view.newest.version.id not in scorings:
            await task.run(task.partition.rescore(view.newest.version.id, view.newest.model))
            self.on_change()

    async def _sample(self, task: PartitionTask) -> None:
        request, fingerprint = self._control.sample_request, self._view.newest.version.fingerprint
        if request and request.fingerprint == fingerprint and self._is_new(task, request):
            for part in await task.run(task.partition.sample(request)):
                await self._producer.send(self._topics.samples, codec.encode(part))

    async def _aggregate(self, task: PartitionTask) -> None:
        request, partition = self._control.aggregates_request, task.partition
        if request and request.version_id in partition.scorings and self._is_new(task, request):
            await self._control.send(await task.run(partition.aggregate(request)))

    async def _tidy(self, task: PartitionTask) -> None:
        await self._packs.pass_over_deleted(task)
        if (version := self._view.newest.version.id) in task.partition.scorings:
            before = task.partition.post_index.counted, task.partition.eraser.expired
            cutoff = self._clock.time() - self._view.campaign.expire_days * 86400
            await task.tidy(version, cutoff, at_rest=self._view.trained)
            if before != (task.partition.post_index.counted, task.partition.eraser.expired):
                self.on_change()

    async def _scrub(self) -> None:
        """Erased posts linger in RocksDB's old files, and in partitions that have moved away."""
        self._next_scrub = self._clock.monotonic() + SCRUB_SECONDS
        for number in range(self._view.campaign.partitions):
            for table in self._assignment.tables(number):
                if number in self.tasks:
                    await asyncio.to_thread(table.compact)
                elif self.stable:
                    table.discard()

    def _is_new(self, task: PartitionTask, request: object) -> bool:
        new = self._answered.get((task, type(request))) is not request
        self._answered[task, type(request)] = request
        return new
