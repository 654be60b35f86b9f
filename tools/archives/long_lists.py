"""Reads a Telegram chat or a Mastodon outbox, each one large JSON object, a post at a time."""

import re
from collections.abc import Iterator
from itertools import chain

from .documents import record_batches

LONG = 2**16  # Bytes. An object that ends sooner is read whole.
_CHAT = re.compile(
    rb'\s*\{(?:\s*"(?:name|type|id)"\s*:\s*(?:"(?:[^"\\]|\\.)*"|[\w-]+)\s*,){2,3}'
    rb'\s*"messages"\s*:\s*\['
)
_OUTBOX = re.compile(rb'\s*\{\s*"@context".{0,9000}?"orderedItems"\s*:\s*\[', re.S)


def list_opening(head: bytes) -> bytes:
    """Return what comes before the posts, if a file begins with a long chat or outbox."""
    opening = _CHAT.match(head) or _OUTBOX.match(head)
    if not opening or len(head) < LONG or next(record_batches(iter([head])))[0]:
        return b""
    return opening[0]


def listed_records(
    opening: bytes, first: bytes, rest: Iterator[bytes]
) -> Iterator[tuple[list[bytes], list[int]]]:
    """Yield each post as a record of its own, with line numbers. A message keeps its chat."""
    before, after = (opening, b"]}") if _CHAT.match(opening) else (b"", b"")
    blank, inside = b"\n" * opening.count(b"\n"), True
    for records, numbers in record_batches(chain([blank + first[len(opening) :]], rest)):
        kept: list[tuple[bytes, int]] = []
        for record, number in zip(records, numbers, strict=True):
            if record == b"}":  # Any object that follows is one like the first.
                inside = False
            elif record.startswith(b"{"):
                kept.append((before + record + after if inside else record, number))
        yield [record for record, _ in kept], [number for _, number in kept]
