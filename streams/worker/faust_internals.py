"""Every use of Faust's private API. A test fails when Faust changes any of it."""

import shutil
from typing import Any, cast

import faust
from faust.types import TP, CollectionT
from rocksdict import Rdict

from ...models.primitives.codec import DamagedDataError


class TablePartition:
    """One partition of a RocksDB table.

    `table[key] = value` works only inside an agent, and writes to RocksDB before the changelog
    has the record. This lets the worker write the changelog first, from any task.
    """

    def __init__(self, table: CollectionT, number: int) -> None:
        self.changelog = TP(table.changelog_topic.get_topic_name(), number)
        self._store = cast(Any, table).data

    def get(self, key: bytes) -> bytes | None:
        try:
            return self._database.get(key)
        except Exception as error:  # rocksdict raises nothing more specific.
            raise DamagedDataError(str(error)) from error

    def keys(self) -> list[bytes]:
        return [key for key in self._database.keys() if key != self._store.offset_key]  # noqa: SIM118  # pyright: ignore

    def apply(self, key: bytes, value: bytes | None, offset: int) -> None:
        """Store a record that the changelog has acknowledged at this offset."""
        if value is None:
            self._database.delete(key)
        else:
            self._database.put(key, value)
        # Recovery starts after the persisted offset, so it may not pass another worker's record.
        persisted = self._store.persisted_offset(self.changelog)
        if offset == (0 if persisted is None else persisted + 1):
            self._store.set_persisted_offset(self.changelog, offset)

    def compact(self) -> None:
        """Drop overwritten values from the files too."""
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


def shorten_fetch_wait(app: faust.App, milliseconds: int) -> None:
    """Faust fixes 1.5 s, for which a partition left out of a waiting fetch gets nothing."""
    consumer: Any = app.consumer
    consumer._thread._consumer._fetcher._fetch_max_wait_ms = milliseconds


def crash_reason(app: faust.App) -> BaseException | None:
    return app._crash_reason
