"""The embedded runner's store of ledger entries, in place of a worker's table."""

from tempfile import SpooledTemporaryFile
from threading import Lock


class Spool:
    """Stores ledger entries, in an unnamed temporary file once they outgrow memory."""

    def __init__(self) -> None:
        self.places: dict[bytes, tuple[int, int]] = {}
        self._file = SpooledTemporaryFile(16 * 2**20)  # noqa: SIM115
        self._reading = Lock()

    def put(self, key: bytes, value: bytes | None) -> None:
        """Store a value. A removal, which is None, frees nothing."""
        if value:
            self.places[key] = self._file.seek(0, 2), self._file.write(value)

    def get(self, key: bytes) -> bytes:
        """Return the value stored under a key."""
        start, size = self.places[key]
        with self._reading:
            self._file.seek(start)
            return self._file.read(size)

    def __del__(self) -> None:
        self._file.close()
