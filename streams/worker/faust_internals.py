"""Every use of what Faust does not offer to applications, with or without an underscore.

No other module is handed a Faust object, and a test fails when Faust changes any name used here.
"""

import shutil
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import faust
from faust.exceptions import ConsistencyError
from faust.types import TP, CollectionT
from rocksdict import Rdict

from ...models.primitives.codec import DamagedDataError
from ..kafka.topics import Topics
from .aiokafka_internals import pace_fetches


class TablePartition:
    """Reads and writes one partition of a RocksDB table.

    `table[key] = value` works only inside an agent, and writes to RocksDB before the changelog
    has the record. This lets the worker write the changelog first, from any task.
    """

    def __init__(self, table: CollectionT, number: int) -> None:
        self.changelog = TP(table.changelog_topic.get_topic_name(), number)
        self._store = cast(Any, table).data

    @property
    def on_disk(self) -> bool:
        """Whether the state folder has files for this partition."""
        return self._store.partition_path(self.changelog.partition).exists()

    @property
    def last_offset(self) -> int | None:
        """The offset in the changelog up to which the table has every record."""
        return self._store.persisted_offset(self.changelog)

    def get(self, key: bytes) -> bytes | None:
        """Return the value stored under a key, or None."""
        try:
            return self._database.get(key)
        except Exception as error:  # rocksdict raises nothing more specific.
            raise DamagedDataError(str(error)) from error

    def keys(self) -> list[bytes]:
        """Return all the keys, in order."""
        return [key for key in self._database.keys() if key != self._store.offset_key]  # noqa: SIM118  # pyright: ignore

    def apply(self, key: bytes, value: bytes | None, offset: int) -> None:
        """Store a record that the changelog has acknowledged at this offset."""
        if value is None:
            self._database.delete(key)
        else:
            self._database.put(key, value)
        # Recovery starts after the persisted offset, so it may not pass another worker's record.
        persisted = self.last_offset
        if offset == (0 if persisted is None else persisted + 1):
            self._store.set_persisted_offset(self.changelog, offset)

    def compact(self) -> None:
        """Rewrite the files, so that they no longer hold overwritten values."""
        self._database.flush()
        self._database.compact_range(None, None)

    def discard(self) -> None:
        """Delete the files. If the partition comes back, Faust restores it from the changelog."""
        if (database := self._store._dbs.pop(self.changelog.partition, None)) is not None:
            database.close()
        shutil.rmtree(self._store.partition_path(self.changelog.partition), ignore_errors=True)

    @property
    def _database(self) -> Rdict:
        return self._store._db_for_partition(self.changelog.partition)


class _Deliverable:
    """Holds the partitions whose records Faust would pass on at this moment.

    A rebalance empties the set with which Faust is waiting for records, and to aiokafka an empty
    set means every partition. Faust would then take the changelog's records and drop them, and its
    recovery would wait for them for ever. This object never counts as empty.
    """

    def __init__(self, consumer: Any, active: set[TP]) -> None:
        self._consumer, self._active = consumer, active

    def __contains__(self, place: TP) -> bool:
        return self._consumer.flow_active and place in self._active


def _take_only_deliverable(consumer: Any) -> None:
    getmany = consumer._getmany
    consumer._getmany = lambda active_partitions, timeout: getmany(
        _Deliverable(consumer, active_partitions), timeout
    )


class Assignment:
    """Tells which partitions Kafka has given to this worker's Faust app, and gives their tables."""

    def __init__(self, app: faust.App, topics: Topics) -> None:
        self._app, self._topics = app, topics
        _take_only_deliverable(app.consumer)

    @property
    def generation(self) -> int | None:
        """The number of the group's last rebalance, or None until that and recovery are over."""
        settled = self._app.tables.actives_ready and not self._app.rebalancing
        return self._app.consumer_generation_id if settled else None

    @property
    def progress(self) -> object:
        """A value that changes with each rebalance, and with each record that recovery reads."""
        recovery: Any = self._app.tables.recovery  # pyright: ignore
        return self._app.consumer_generation_id, dict(recovery.active_offsets)

    @property
    def leading(self) -> bool:
        """Whether this worker is the leader, which is the one that is given the samples topic."""
        return TP(self._topics.samples, 0) in self._app.assignor.assigned_actives()

    def partitions(self) -> list[int]:
        """Return the numbers of the assigned partitions of the packs topic."""
        return self._packs_among(self._app.assignor.assigned_actives())

    def on_change(self, notify: Callable[[list[int]], None], busy: Callable[[], bool]) -> None:
        """Have `notify` called with the new partitions at each rebalance, before recovery.

        While `busy()` is true, Kafka is asked for records often.
        """

        async def assigned(app: Any, places: set[TP], **_: Any) -> None:
            read = self._topics.packs, self._topics.samples
            pace_fetches(app.consumer._thread._consumer, read, busy=busy)
            notify(self._packs_among(places))

        self._app.on_partitions_assigned.connect(assigned)  # pyright: ignore

    def tables(self, number: int) -> list[TablePartition]:
        """Return a partition's ledger table and its tallies table."""
        return [TablePartition(self._app.tables[name], number) for name in ("ledger", "tallies")]

    def known_end(self, number: int) -> int:
        """Return the offset after a partition's last pack, as of the latest fetch."""
        with suppress(AssertionError):  # A rebalance has just taken the partition.
            return self._app.consumer.highwater(TP(self._topics.packs, number)) or 0
        return 0

    async def oldest(self, number: int) -> int:
        """Ask Kafka for the offset of the oldest pack that it has in a partition."""
        place = TP(self._topics.packs, number)
        return (await self._app.consumer.earliest_offsets(place))[place]

    async def seek(self, number: int, offset: int) -> None:
        """Make the pack at this offset the next to be delivered, unless the partition has gone."""
        if not self._app.rebalancing and number in self.partitions():
            await self._app.consumer.seek(TP(self._topics.packs, number), offset)

    async def skip_old_samples(self) -> None:
        """Read samples from now on. Faust drops any below its last commit, even in a new topic."""
        if self.leading:
            place = TP(self._topics.samples, 0)
            end = (await self._app.consumer.highwaters(place))[place]
            if not self._app.rebalancing and self.leading:
                await self._app.consumer.seek(place, end)

    async def raise_on_crash(self) -> None:
        """Wait until Faust crashes, which it does in silence, and raise the reason."""
        await self._app._crashed.wait()
        reason = self._app._crash_reason
        if isinstance(reason, ConsistencyError):
            raise DamagedDataError("it is ahead of the changelog")
        raise RuntimeError(f"Faust stopped: {reason!r}") from reason

    def _packs_among(self, places: set[TP]) -> list[int]:
        return sorted(place.partition for place in places if place.topic == self._topics.packs)
