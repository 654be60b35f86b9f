"""The embedded runner's store of ledger entries, in place of a worker's table."""

from ...models.primitives.spool import Spool


class SpooledStore:
    """Stores ledger entries by key, in a spool."""

    def __init__(self) -> None:
        self.places: dict[bytes, int] = {}
        self._spool = Spool()

    def put(self, key: bytes, value: bytes | None) -> None:
        """Store a value. A removal, which is None, frees nothing."""
        if value:
            self.places[key] = len(self._spool)
            self._spool.append(value)

    def get(self, key: bytes) -> bytes:
        """Return the value stored under a key."""
        return self._spool[self.places[key]]
