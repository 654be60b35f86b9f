"""Keeps what was read on disk, so that it can be gone through again without filling the memory."""

from array import array
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from typing import Generic, TypeVar

import msgspec

Piece = TypeVar("Piece")

IN_MEMORY = 16 * 2**20  # Bytes.


class Spool(Generic[Piece]):
    """A list of pieces of one type, in a temporary file that has no name and leaves no trace."""

    def __init__(self, kind: type[Piece]) -> None:
        self._file = SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115
        self._decode = msgspec.msgpack.Decoder(kind).decode
        self._bounds = array("q", [0])

    def append(self, piece: Piece) -> None:
        """Add a piece at the end."""
        self._file.seek(self._bounds[-1])
        self._bounds.append(self._bounds[-1] + self._file.write(msgspec.msgpack.encode(piece)))

    def __iter__(self) -> Iterator[Piece]:
        return map(self.__getitem__, range(len(self._bounds) - 1))

    def __getitem__(self, number: int) -> Piece:
        start, end = self._bounds[number], self._bounds[number + 1]
        self._file.seek(start)
        return self._decode(self._file.read(end - start))

    def __del__(self) -> None:
        self._file.close()
