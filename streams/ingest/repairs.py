"""Restores text that an earlier tool escaped or decoded wrongly, so that its seeds match."""

import codecs
import re
from functools import cache

import numpy as np

from .events import Event, Skip

_BYTES_LITERAL = re.compile(r"""b(['"])((?:[ -\[\]-~]|\\x[0-9a-f]{2}|\\[\\'"nrt])*)\1\s*""")
_R_CHARACTERS = re.compile(r"(?:<U\+(?:000[0-9A-F]|0010)?[0-9A-F]{4}>)+")
# R writes a byte that it cannot show as <f0>, and its followers in either way.
_R_BYTES = re.compile(r"<(?:[c-e][0-9a-f]|f[0-4])>(?:<[89ab][0-9a-f]>|<U\+00[89AB][0-9A-F]>)+")
_DIGITS = re.compile(r"([0-9A-Fa-f]+)>")
# The code pages that UTF-8 is mistaken for, each with the first bytes that give the mistake away.
_MISTAKES = {
    "latin-1": bytes(range(0xC2, 0xF5)),
    "cp1252": bytes(range(0xC2, 0xF5)),
    "cp437": bytes(range(0xC2, 0xF5)),
    "mac-roman": b"\xc2\xc3\xc4\xc5\xe2\xf0",
    "cp1251": b"\xd0\xd1",
}


def repaired(batch: list[Event | Skip]) -> list[Event | Skip]:
    """Restore the texts of a batch's posts in place, and return it."""
    wide: list[Event] = []
    for item in batch:
        if type(item) is Event:
            if "<" in (text := item.text) or 'b"' <= text < "b(":  # It opens with b" or b'.
                _unescape(item)
                text = item.text
            if not text.isascii():
                wide.append(item)
    if wide and (suspects := _suspects([event.text for event in wide])):
        from ftfy import fix_encoding

        for place in suspects:
            wide[place].text = fix_encoding(wide[place].text)
    return batch


def _unescape(event: Event) -> None:
    if _BYTES_LITERAL.fullmatch(event.text):
        for field in ("text", "author", "handle", "location"):
            if literal := _BYTES_LITERAL.fullmatch(getattr(event, field)):
                raw = codecs.decode(literal[2], "unicode_escape").encode("latin-1")
                setattr(event, field, raw.decode(errors="replace") or getattr(event, field))
    text = _R_CHARACTERS.sub(_r_characters, _R_BYTES.sub(_r_bytes, event.text))
    if text != event.text:  # An emoji may have been written as two halves.
        event.text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _r_characters(match: re.Match[str]) -> str:
    return "".join(chr(int(digits, 16)) for digits in _DIGITS.findall(match[0]))


def _r_bytes(match: re.Match[str]) -> str:
    try:
        return _r_characters(match).encode("latin-1").decode(errors="surrogatepass")
    except UnicodeDecodeError:
        return match[0]


def _suspects(texts: list[str]) -> list[int]:
    """The texts in which two characters could be the first two bytes of one.

    ftfy takes longer over a post than reading it does, so it is shown only these.
    """
    codes = np.frombuffer("\n".join([*texts, ""]).encode("utf-32-le", "surrogatepass"), np.uint32)
    places = np.flatnonzero(codes > 127)
    first, second = _code_pages()
    pages = first.take(codes[places], mode="clip") & second.take(codes[places + 1], mode="clip")
    if not pages.any():
        return []
    ends = np.cumsum([len(text) + 1 for text in texts])
    return sorted(set(np.searchsorted(ends, places[pages > 0], "right").tolist()))


@cache
def _code_pages() -> np.ndarray:
    """For each character, a bit for each code page in which it is a first byte, and a later one."""
    table = np.zeros((2, 2**16), np.uint8)
    for bit, (page, firsts) in enumerate(_MISTAKES.items()):
        for row, some in zip(table, (firsts, bytes(range(0x80, 0xC0))), strict=True):
            row[list(map(ord, some.decode(page, "ignore")))] |= 1 << bit
    return table
