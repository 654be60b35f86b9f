"""Cuts a JSON array, or a run of indented objects, into records without parsing it."""

import re
from collections.abc import Iterator
from functools import cache

from ...streams.ingest.formats.fields import MAX_RECORD_BYTES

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


def is_document(head: bytes) -> bool:
    """Tell whether a file that begins so is JSON whose records are not one to a line."""
    if re.match(rb"\s*+\[\s*+(?:\[\s*+)?[{\]]", head):
        return True
    line, _, rest = head.lstrip().partition(b"\n")
    line = line.rstrip()
    goes_on = rest[:1] in (b" ", b"\t", b'"') and not line.endswith(b"}")
    shares_its_line = (rest and line.endswith(b"},")) or re.search(rb'\}\s*+\{\s*+"', line)
    return line.startswith(b"{") and bool(goes_on or shares_its_line or line[-1:] in b"[{")


def record_batches(chunks: Iterator[bytes]) -> Iterator[tuple[list[bytes], list[int]]]:
    """Yield records with their line numbers. What cannot be cut is yielded too, to be reported."""
    match_record = _record().match
    buffer, line, ended = b"", 1, False
    seeking = None  # The end of a record that was too large is still to come.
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
        if seeking and (found := seeking.search(buffer)):
            position, seeking = found.start(1), None
        elif seeking:  # Keep enough for an opening that the chunk's edge has cut.
            position = len(buffer) if ended else max(len(buffer) - 500, 0)
        while not seeking:
            if match := match_record(buffer, position):
                start, position = match.span(1)
            else:
                start = position = _BETWEEN.match(buffer, position).end()  # pyright: ignore
                if start == len(buffer) or not (ended or len(buffer) - start > MAX_RECORD_BYTES):
                    break
                seeking = _successor(buffer, start)
                if found := seeking.search(buffer, start + 1):
                    position, seeking = found.start(1), None
                else:
                    position = len(buffer)
            line += buffer.count(b"\n", counted, start)
            counted = start
            records.append(buffer[start:position])
            numbers.append(line)
        line += buffer.count(b"\n", counted, position)
        buffer = buffer[position:]
        yield records, numbers


def _successor(buffer: bytes, start: int) -> re.Pattern[bytes]:
    """After a damaged record, go on at the next that follows one and opens as it did."""
    opening = _OPENING.match(buffer, start)
    pattern = re.escape(opening[0]) if opening else rb'\{\s*+"'
    return re.compile(rb"(?:\}\s{0,80}+,?|\n)\s{0,80}+(%s)" % pattern)
