"""Keeps more bytes than memory should hold."""

from array import array
from tempfile import SpooledTemporaryFile
from threading import Lock

IN_MEMORY = 2 * 2**20  # Bytes.


class Spool:
    """A list of byte strings, in a temporary file that has no name and leaves no trace."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115
        self._bounds = array("q", [0])
        self._reading = Lock()

    def append(self, data: bytes) -> None:
        """Add bytes at the end."""
        self._bounds.append(self._file.seek(0, 2) + self._file.write(data))

    def __len__(self) -> int:
        return len(self._bounds) - 1

    def __getitem__(self, number: int) -> bytes:
        start, end = self._bounds[number], self._bounds[number + 1]
        with self._reading:
            self._file.seek(start)
            return self._file.read(end - start)

    def __del__(self) -> None:
        self._file.close()
