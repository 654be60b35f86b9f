"""Cuts a stream of bytes into blocks of whole lines, in bounded memory."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ...streams.ingest.formats.fields import MAX_RECORD_BYTES

_ROW_BYTES = 20_000  # How far back the start of a table's row is looked for.


class Lines(NamedTuple):
    """Holds a block of a file's lines."""

    data: bytes
    ending: bytes
    name: str
    first: int  # The number of its first line.
    size: int

    def split(self) -> list[bytes]:
        """Return the lines, without their endings."""
        return self.data.split(self.ending)


def line_blocks(chunks: Iterable[bytes], ending: bytes = b"\n") -> Iterator[bytes]:
    """Yield runs of lines, less the last one's ending. A line that is too long is cut short."""
    unfinished: list[bytes | memoryview] = []
    size = 0
    for chunk in chunks:
        first, last, view = chunk.find(ending), chunk.rfind(ending), memoryview(chunk)
        if size <= MAX_RECORD_BYTES:
            unfinished.append(view if first < 0 else view[:first])
            size += len(unfinished[-1])
        if first >= 0:
            yield b"".join([*unfinished, view[first:last]])
            unfinished = [view[last + len(ending) :]]
            size = len(unfinished[0])
    if size:
        yield b"".join(unfinished)


def between_rows(blocks: Iterable[bytes], ending: bytes) -> Iterator[bytes]:
    """Move each block's end to where no quote seems open, so that the next can be read alone."""
    tail: list[bytes] = []
    for given in blocks:
        block, tail = ending.join([*tail, given]), []
        end, earliest, quotes = len(block), max(len(block) - _ROW_BYTES, 0), _count(block, b'"')
        while quotes % 2 and (start := block.rfind(ending, earliest, end)) >= 0:
            end, quotes = start, quotes - block.count(b'"', start, end)
        if quotes % 2 == 0 and end < len(block):
            block, tail = block[:end], [block[end + 1 :]]
        yield block
    yield from tail


def _count(data: bytes, byte: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(byte)))  # Beats bytes.count.


def numbered(blocks: Iterable[bytes], ending: bytes, name: str) -> Iterator[Lines]:
    """Say of each block where in its file it lies."""
    first = 1
    for data in blocks:
        size = 1 + _count(data, ending)
        yield Lines(data, ending, name, first, size)
        first += size
