"""Cuts a JSON array, or a run of indented objects, into records without parsing it."""

import re
from collections.abc import Iterator
from functools import cache

from ...streams.formats.fields import MAX_RECORD_BYTES

MAX_DEPTH = 64
_STRING = rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
_BETWEEN = re.compile(rb"[\s,\[\]]*+")
_OPENING = re.compile(rb'\{\s*+"[^"]{0,80}"')


@cache
def _record() -> re.Pattern[bytes]:
    inside = rb'[^"{}]*+(?:%s[^"{}]*+)*+' % _STRING
    for _ in range(MAX_DEPTH - 1):
        inside = rb'[^"{}]*+(?:(?:%s|\{%s\})[^"{}]*+)*+' % (_STRING, inside)
    return re.compile(
        rb'[\s,\[\]]*+(\{%s\}|%s|[^\s,\[\]{"]++(?=[\s,\]]))' % (inside, _STRING), re.S
    )


def record_batches(chunks: Iterator[bytes]) -> Iterator[tuple[list[bytes], list[int]]]:
    """Yield records with their line numbers. What cannot be cut is yielded too, to be reported."""
    match_record = _record().match
    buffer, line, ended = b"", 1, False
    while buffer or not ended:
        # Doubling keeps the scans of one large record linear.
        wanted = min(2 * len(buffer), MAX_RECORD_BYTES)
        while not ended:
            chunk = next(chunks, None)
            ended = chunk is None
            buffer += b"\n" if chunk is None else chunk
            if len(buffer) > wanted:
                break
        records, numbers, position, counted = [], [], 0, 0
        while True:
            if match := match_record(buffer, position):
                start, position = match.span(1)
            else:
                start = position = _BETWEEN.match(buffer, position).end()  # pyright: ignore
                if start == len(buffer) or not (ended or len(buffer) - start > MAX_RECORD_BYTES):
                    break
                position = _next_record(buffer, start)
            line += buffer.count(b"\n", counted, start)
            counted = start
            records.append(buffer[start:position])
            numbers.append(line)
        line += buffer.count(b"\n", counted, position)
        buffer = buffer[position:]
        yield records, numbers


def _next_record(buffer: bytes, start: int) -> int:
    """After a damaged record, go on at the next that follows one and opens as it did."""
    if opening := _OPENING.match(buffer, start):
        following = re.compile(rb"(?:\}\s*+,?|\n)\s{0,80}+(%s)" % re.escape(opening[0]))
        if match := following.search(buffer, start + 1):
            return match.start(1)
    return len(buffer)
