"""Keeps what was read on disk, so that it can be gone through again without filling the memory."""

from collections.abc import Iterator

import msgspec

from ...models.primitives.spool import Spool


class Pieces[Piece]:
    """A list of values of one type, in a spool."""

    def __init__(self, kind: type[Piece]) -> None:
        self._spool, self._decode = Spool(), msgspec.msgpack.Decoder(kind).decode

    def append(self, piece: Piece) -> None:
        """Add a piece at the end."""
        self._spool.append(msgspec.msgpack.encode(piece))

    def __iter__(self) -> Iterator[Piece]:
        return map(self.__getitem__, range(len(self._spool)))

    def __getitem__(self, number: int) -> Piece:
        return self._decode(self._spool[number])
