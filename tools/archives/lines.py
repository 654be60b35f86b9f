"""Cuts a stream of bytes into batches of whole lines, in bounded memory."""

from collections.abc import Iterable, Iterator

from ...streams.ingest.formats.fields import MAX_RECORD_BYTES


def line_batches(chunks: Iterable[bytes], ending: bytes = b"\n") -> Iterator[list[bytes]]:
    """Yield lines without their endings. Of one that is too long, only the start is kept."""
    unfinished: list[bytes] = []
    size = 0
    for chunk in chunks:
        lines = chunk.split(ending)
        if size <= MAX_RECORD_BYTES:
            unfinished.append(lines[0])
            size += len(lines[0])
        if len(lines) > 1:
            lines[0] = b"".join(unfinished)
            unfinished = [lines.pop()]
            size = len(unfinished[0])
            yield lines
    if size:
        yield [b"".join(unfinished)]
