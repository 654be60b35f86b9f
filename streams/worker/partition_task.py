"""A partition that this worker owns, kept in Faust's tables."""

import asyncio
import time
from collections.abc import AsyncIterator, Generator, Iterator
from contextlib import asynccontextmanager
from typing import TypeVar

from xxhash import xxh3_64_intdigest

from ...models.primitives import codec
from ..ingest.packs import Pack
from ..state.ledger import Write
from ..state.partition import Partition
from ..state.snapshot import tally_buckets
from ..throttle import Throttle
from .faust_internals import TablePartition
from .producer import Producer

STREAM_PRIORITY = 2  # While packs are coming, a job rests this many times as long as it works.

_NOTHING = b"roll", None
Result = TypeVar("Result")


class RevokedError(Exception):
    """The partition went to another worker during a job."""


class PartitionTask:
    def __init__(
        self,
        partition: Partition,
        ledger: TablePartition,
        tallies: TablePartition,
        producer: Producer,
    ) -> None:
        self.partition = partition
        self.loaded = False
        self.revoked = False
        self._ledger, self._tallies = ledger, tallies
        self._producer = producer
        self._lock = asyncio.Lock()
        self._storing = asyncio.create_task(self._store_ledger())
        self._erasing, self._merging = Throttle(2, 0.01), Throttle(5, 0.01)
        self._saving, self._rolling = Throttle(5, 0.005), Throttle(600, 1)
        self._last_pack = 0.0
        self._saved_state: object = None
        self._saved_buckets: dict[bytes, int] = {}

    async def load(self) -> None:
        await self.run(self.partition.load(self._ledger.keys()))
        self._saved_buckets = dict.fromkeys(self._tallies.keys(), 0)
        self.loaded = True

    @property
    def stored(self) -> bool:
        return self._storing.done()

    async def matches_table(self) -> bool:
        """False if recovery has brought in what another worker wrote."""
        async with self._turn():
            return self._ledger.keys() == [span.key for span in self.partition.ledger.spans()]

    async def add(self, offset: int, pack: Pack) -> None:
        async with self._turn():
            self.partition.add(offset, pack)
            self._last_pack = time.monotonic()

    async def run(self, job: Generator[None, None, Result] | Iterator[None]) -> Result:
        """Run one of the partition's jobs, letting packs in at each of its pauses."""
        while True:
            async with self._turn():
                if self.revoked:
                    raise RevokedError
                started = time.monotonic()
                try:
                    next(job)
                except StopIteration as end:
                    return end.value
            # A pack needs many turns of the event loop, so one turn for each slice would starve it.
            busy = started < self._last_pack + 1
            await asyncio.sleep(STREAM_PRIORITY * (time.monotonic() - started) * busy)

    async def tidy(self, version: int, expire_before: float) -> None:
        eraser = self.partition.eraser
        if self._erasing.due:
            with self._erasing.doing():
                self.partition.expire(expire_before)
                if eraser.needed:
                    await self.run(eraser.sweep())
        if self._merging.due:
            with self._merging.doing():
                await self.run(eraser.merge_small_entries())
        state = version, self.partition.post_index.digest
        if self._saving.due and state != self._saved_state:
            with self._saving.doing():
                await self._save_tallies(version)
            self._saved_state = state
        if self._rolling.due:
            # Kafka compacts closed segments only, and closes one only when it is written to.
            with self._rolling.doing():
                async with self._turn():
                    self.partition.ledger.writes.append(_NOTHING)
                await self._store(self._tallies, _NOTHING)

    async def _save_tallies(self, version: int) -> None:
        stale = set(self._saved_buckets)
        for key, bucket in tally_buckets(
            self.partition.post_index, self.partition.scorings[version]
        ):
            stale.discard(key)
            value = codec.encode(bucket)
            if self._saved_buckets.get(key) != (digest := xxh3_64_intdigest(value)):
                await self._store(self._tallies, (key, value))
                self._saved_buckets[key] = digest
        for key in stale:
            await self._store(self._tallies, (key, None))
            del self._saved_buckets[key]

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        """A turn's changes are stored before the next begins. Other tasks go on meanwhile."""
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
