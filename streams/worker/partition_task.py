"""A partition that this worker owns, kept in Faust's tables."""

import asyncio
from collections.abc import AsyncIterator, Generator, Iterator
from contextlib import asynccontextmanager

from ...models.methods.base import Model
from ..ingest.packs import Pack
from ..kafka.topics import ROLL, ROLL_SECONDS
from ..state.erasure import erased_by_closes
from ..state.ledger import Write
from ..state.partition import Partition
from ..state.report import PartitionReport
from ..state.snapshot import saved_report, snapshot
from ..throttle import Throttle
from .clock import Clock
from .faust_internals import TablePartition
from .producer import Producer

STREAM_PRIORITY = 2  # While packs are coming, a job rests this many times as long as it works.


class RevokedError(Exception):
    """Stops a job whose partition has gone to another worker."""


class PartitionTask:
    """Runs one partition: takes turns between its packs and its jobs, and stores each change."""

    def __init__(
        self,
        partition: Partition,
        ledger: TablePartition,
        tallies: TablePartition,
        producer: Producer,
        clock: Clock,
    ) -> None:
        self.partition = partition
        self.loaded = False
        self.revoked = False
        self._ledger, self._tallies = ledger, tallies
        self._producer, self._clock = producer, clock
        self._lock, self._saving_lock = asyncio.Lock(), asyncio.Lock()
        self._storing = asyncio.create_task(self._store_ledger())
        now = clock.monotonic
        self._erasing, self._merging = Throttle(2, 0.01, now), Throttle(5, 0.01, now)
        self._saving, self._rolling = Throttle(5, 0.005, now), Throttle(ROLL_SECONDS, 1, now)
        self._last_pack = -float("inf")
        self._merged_to = 0
        self._saved_state: object = None
        self._saved_report: PartitionReport | None = None

    def open(self, version_id: int, model: Model) -> None:
        """Choose the model to load under, and read the figures that were last saved under it."""
        self.partition.adopt(version_id, model)
        self._saved_report = saved_report(self._tallies, version_id, model)

    async def load(self, whole_from: int) -> None:
        """Index the ledger, which takes time in proportion to the posts held."""
        await self.run(self.partition.load(self._ledger.keys(), whole_from))
        self.loaded = True

    def report(self) -> PartitionReport | None:
        """Return the current figures or, until the ledger is indexed, any saved ones."""
        return self.partition.report() if self.loaded else self._saved_report

    @property
    def stored(self) -> bool:
        """Whether Kafka has every change made so far. Raises the error if it refused one."""
        return self._storing.done() and self._storing.result() is None

    async def until_stored(self) -> None:
        """Wait until Kafka has every change made so far."""
        await self._storing

    async def matches_table(self) -> bool:
        """Tell whether the table is as this task left it, and has nothing of another worker's."""
        async with self._turn():
            return self._ledger.keys() == [span.key for span in self.partition.ledger.spans()]

    async def add(self, offset: int, pack: Pack) -> dict[int, int]:
        """Merge the pack at this offset, and return how many posts each of its closes erased."""
        async with self._turn():
            if offset < self.partition.ledger.next_offset:
                return {}
            erased = erased_by_closes(pack.rows, self.partition.post_index)
            self.partition.add(offset, pack)
            self._last_pack = self._clock.monotonic()
        return erased

    async def run[Result](self, job: Generator[None, None, Result] | Iterator[None]) -> Result:
        """Run one of the partition's jobs, letting packs in at each of its pauses."""
        while True:
            async with self._turn():
                if self.revoked:
                    raise RevokedError
                started = self._clock.monotonic()
                try:
                    next(job)
                except StopIteration as end:
                    return end.value
            # A pack needs many turns of the event loop, so one turn for each slice would starve it.
            busy = started < self._last_pack + 1
            await asyncio.sleep(STREAM_PRIORITY * (self._clock.monotonic() - started) * busy)

    async def tidy(self, version_id: int, expire_before: float, *, at_rest: bool) -> None:
        """Do whichever upkeep is due: expire and erase posts, merge entries, save tallies.

        `at_rest` says that no post has come since the model was trained, so waiting gains nothing.
        """
        eraser = self.partition.eraser
        if self._erasing.due:
            with self._erasing.doing():
                self.partition.expire(expire_before)
                if eraser.needed:
                    await self.run(eraser.sweep())
                    self._merged_to = 0  # Entries that have shrunk may now be merged.
        offset = self.partition.ledger.next_offset
        if (at_rest or self._merging.due) and offset != self._merged_to:
            with self._merging.doing():
                await self.run(eraser.merge_small_entries())
            self._merged_to = offset
        if at_rest or self._saving.due:
            await self.save_tallies(version_id)
        if self._rolling.due:
            with self._rolling.doing():
                async with self._turn():
                    self.partition.ledger.writes.append(ROLL)
                await self._store(self._tallies, ROLL)

    async def save_tallies(self, version_id: int) -> None:
        """Bring the tallies table up to date, if the partition is scored under this version."""
        async with self._saving_lock:
            scoring = self.partition.scorings.get(version_id)
            state = version_id, self.partition.post_index.digest
            if not (self.loaded and scoring and scoring.complete) or state == self._saved_state:
                return
            with self._saving.doing():
                values = snapshot(self.partition, version_id)
                stale = dict.fromkeys(set(self._tallies.keys()) - values.keys())
                for key, value in (values | stale).items():
                    if not self.revoked and self._tallies.get(key) != value:
                        await self._store(self._tallies, (key, value))
            self._saved_state = state

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        """A turn's changes are stored before the next begins. Other partitions go on meanwhile."""
        async with self._lock:
            await self._storing
            yield
            if self.partition.ledger.writes:
                self._storing = asyncio.create_task(self._store_ledger())

    async def _store_ledger(self) -> None:
        writes = self.partition.ledger.writes
        while writes:
            await self._store(self._ledger, writes.pop(0))

    async def _store(self, table: TablePartition, write: Write) -> None:
        """The changelog comes first, so RocksDB never holds what another worker could not get."""
        key, value = write
        if not self.revoked:
            offset = await self._producer.send(
                table.changelog.topic, value, table.changelog.partition, key=key
            )
            if not self.revoked:
                table.apply(key, value, offset)
