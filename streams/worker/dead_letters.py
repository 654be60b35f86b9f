"""Chooses what to set aside of a record that had broken parts."""

from collections.abc import Iterator, Sequence

from ..ingest.events import Skip

LETTER_BYTES = 2**20
LETTERS_A_RECORD = 10  # The last of them takes all the broken lines that remain.

Letter = tuple[bytes, list[tuple[str, bytes]]]  # A value and its headers.


def dead_letters(value: bytes, origin: str, skips: Sequence[Skip]) -> Iterator[Letter]:
    """Yield a record's letters. A line is set aside once, however many of its posts are broken."""
    lines: dict[bytes, list[Skip]] = {}
    for skip in skips:
        lines.setdefault(skip.raw or value, []).append(skip)
    first, rest = list(lines)[: LETTERS_A_RECORD - 1], list(lines)[LETTERS_A_RECORD - 1 :]
    for group in filter(None, [*([line] for line in first), rest]):
        skip = lines[group[0]][0]
        headers = {
            "reason": skip.reason,
            "detail": skip.detail,
            "origin": origin,
            "count": str(sum(len(lines[line]) for line in group)),
        }
        encoded = [(name, text.encode(errors="replace")) for name, text in headers.items()]
        yield b"\n".join(group)[:LETTER_BYTES], encoded
