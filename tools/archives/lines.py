"""Cuts a stream of bytes into batches of whole lines, in bounded memory."""

from collections.abc import Iterable, Iterator

from ...streams.ingest.formats.fields import MAX_RECORD_BYTES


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


def line_batches(chunks: Iterable[bytes], ending: bytes = b"\n") -> Iterator[list[bytes]]:
    """Yield lines without their endings."""
    return (block.split(ending) for block in line_blocks(chunks, ending))
