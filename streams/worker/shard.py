"""A partition that this worker owns, kept in Faust's tables."""

import asyncio
from collections.abc import Generator, Iterator
from typing import TypeVar

from xxhash import xxh3_64_intdigest

from ...models import codec
from ..chore import Chore
from ..packs import Pack
from ..state.ledger import Write
from ..state.partition import Partition
from ..state.snapshot import tally_buckets
from .faust_internals import TablePartition
from .sender import Sender

Result = TypeVar("Result")


class RevokedError(Exception):
    """The partition went to another worker during a job."""


class Shard:
    def __init__(
        self, partition: Partition, ledger: TablePartition, tallies: TablePartition, sender: Sender
    ) -> None:
        self.partition = partition
        self.loaded = False
        self.revoked = False
        self._ledger, self._tallies = ledger, tallies
        self._sender = sender
        self._lock = asyncio.Lock()  # Held from a change in memory until it is stored.
        self._erasing, self._merging = Chore(2, 0.01), Chore(5, 0.01)
        self._saving, self._rolling = Chore(5, 0.005), Chore(600, 1)
        self._saved_state: object = None
        self._saved_buckets: dict[bytes, int] = {}

    async def load(self) -> None:
        await self.run(self.partition.load(self._ledger.keys()))
        self._saved_buckets = dict.fromkeys(self._tallies.keys(), 0)
        self.loaded = True

    async def matches_table(self) -> bool:
        """False if recovery has brought in what another worker wrote."""
        async with self._lock:
            return self._ledger.keys() == [span.key for span in self.partition.ledger.spans()]

    async def add(self, offset: int, pack: Pack) -> None:
        async with self._lock:
            self.partition.add(offset, pack)
            await self._store_ledger()

    async def run(self, job: Generator[None, None, Result] | Iterator[None]) -> Result:
        """Run one of the partition's jobs, letting packs in at each of its pauses."""
        while True:
            async with self._lock:
                if self.revoked:
                    raise RevokedError
                try:
                    next(job)
                except StopIteration as end:
                    return end.value
                finally:
                    await self._store_ledger()
            await asyncio.sleep(0)

    async def tidy(self, release: int, expire_before: float) -> None:
        eraser = self.partition.eraser
        if self._erasing.due:
            with self._erasing.doing():
                self.partition.expire(expire_before)
                if eraser.needed:
                    await self.run(eraser.sweep())
        if self._merging.due:
            with self._merging.doing():
                await self.run(eraser.merge_small_entries())
        state = release, self.partition.holdings.digest
        if self._saving.due and state != self._saved_state:
            with self._saving.doing():
                await self._save_tallies(release)
            self._saved_state = state
        if self._rolling.due:
            # Kafka compacts closed segments only, and closes one only when it is written to.
            with self._rolling.doing():
                for table in (self._ledger, self._tallies):
                    await self._store(table, (b"roll", None))

    async def _save_tallies(self, release: int) -> None:
        stale = set(self._saved_buckets)
        for key, bucket in tally_buckets(self.partition.holdings, self.partition.scorings[release]):
            stale.discard(key)
            value = codec.encode(bucket)
            if self._saved_buckets.get(key) != (digest := xxh3_64_intdigest(value)):
                await self._store(self._tallies, (key, value))
                self._saved_buckets[key] = digest
        for key in stale:
            await self._store(self._tallies, (key, None))
            del self._saved_buckets[key]

    async def _store_ledger(self) -> None:
        writes, self.partition.ledger.writes = self.partition.ledger.writes, []
        for write in writes:
            await self._store(self._ledger, write)

    async def _store(self, table: TablePartition, write: Write) -> None:
        """The changelog comes first, so RocksDB never holds what another worker could not get."""
        key, value = write
        if not self.revoked:
            offset = await self._sender.send(
                table.changelog.topic, value, table.changelog.partition, key=key
            )
            if not self.revoked:
                table.apply(key, value, offset)
