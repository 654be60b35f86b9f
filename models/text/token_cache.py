"""Finds the terms of each chunk of text, which is a run with no spaces in it.

Nearly every chunk of a stream has been seen before. So chunks are found, hashed and looked up as
arrays, and only a new one is ever a Python string.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from ..primitives.arrays import grown, ranges
from ..primitives.hash_index import HashIndex
from .style import LINK
from .terms import Terms

_SHORT = 32  # Bytes. Longer chunks are rare, and are hashed one at a time.
_FIRST_BYTES = np.array([2 ** (8 * count) - 1 for count in range(9)], np.uint64)
_HTTPS = np.frombuffer(b"https://", "<u8")[0]
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class TokenCache:
    """Remembers the terms of each chunk of text, so that a chunk is tokenized only once."""

    def __init__(self, terms_of: Callable[[str, int], list[int]]) -> None:
        """`terms_of` takes a chunk and the number of its language."""
        self.size = 0  # Chunks and terms remembered.
        self._terms_of = terms_of
        self._slots = HashIndex()
        self._bounds = np.zeros(1, np.intp)  # Slot n has the terms from bound n to bound n + 1.
        self._terms = np.zeros(0, np.uint32)

    def terms(self, texts: Sequence[str], languages: np.ndarray) -> tuple[NDArray[np.intp], Terms]:
        """Return every term of every text, with the position of its text."""
        encoded = list(map(str.encode, texts))
        data = b" ".join([b"", *encoded, bytes(8)])
        eights = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))  # One from every byte on.
        starts, ends, links = _locate(np.frombuffer(data, np.uint8), eights)
        text_ends = np.cumsum(np.fromiter(map(len, encoded), np.intp, len(texts)) + 1)
        rows = np.repeat(np.arange(len(texts)), np.diff(starts.searchsorted(text_ends), prepend=0))
        known = self._slots.size
        slots = self._slots.assign(_hashes(data, eights, starts, ends, languages[rows]))
        unknown, new = np.flatnonzero(slots >= known), np.empty(self._slots.size - known, np.intp)
        new[slots[unknown] - known] = unknown
        places = zip(
            *(a.tolist() for a in (starts[new], ends[new], languages[rows[new]])), strict=True
        )
        self._remember(
            known, [self._terms_of(data[a:b].decode(), tongue) for a, b, tongue in places]
        )
        firsts = self._bounds[slots]
        sizes = self._bounds[slots + 1] - firsts
        return (
            np.append(np.repeat(rows, sizes), text_ends.searchsorted(links, "right")),
            np.append(self._terms[ranges(firsts, sizes)], np.full(len(links), LINK, np.uint32)),
        )

    def _remember(self, slot: int, lists: list[list[int]]) -> None:
        start, terms = self._bounds[slot], [term for terms in lists for term in terms]
        self._bounds = grown(self._bounds, slot + 1 + len(lists))
        self._bounds[slot + 1 : slot + 1 + len(lists)] = start + np.cumsum(list(map(len, lists)))
        self._terms = grown(self._terms, start + len(terms))
        self._terms[start : start + len(terms)] = terms
        self.size += len(lists) + len(terms)


def _locate(data: NDArray[np.uint8], eights: np.ndarray) -> tuple[np.ndarray, ...]:
    """Where the chunks start and end, and where links start. Nearly every link is a new chunk."""
    solid = data > ord(" ")
    edges = np.flatnonzero(solid[1:] != solid[:-1]) + 1
    starts, ends = edges[::2], edges[1::2]
    links, beyond_ascii = np.flatnonzero(eights[starts] == _HTTPS), np.flatnonzero(data > 127)
    # A link that runs into another script's space may have words after it.
    plain = beyond_ascii.searchsorted(starts[links]) == beyond_ascii.searchsorted(ends[links])
    return np.delete(starts, links[plain]), np.delete(ends, links[plain]), starts[links[plain]]


def _hashes(
    data: bytes, eights: np.ndarray, starts: np.ndarray, ends: np.ndarray, salts: np.ndarray
) -> NDArray[np.uint64]:
    sizes = ends - starts
    hashes = _mixed(
        _mixed(salts.astype(np.uint64)) ^ eights[starts] & _FIRST_BYTES[sizes.clip(0, 8)]
    )
    longer = np.flatnonzero(sizes > 8)
    for done in range(8, _SHORT, 8):
        part = eights[starts[longer] + done] & _FIRST_BYTES[(sizes[longer] - done).clip(0, 8)]
        hashes[longer] = _mixed(hashes[longer] ^ part)
        longer = longer[sizes[longer] > done + 8]
    for chunk in longer.tolist():
        hashes[chunk] ^= np.uint64(xxh3_64_intdigest(data[starts[chunk] : ends[chunk]]))
    return hashes


def _mixed(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    values = values * _MIXER
    return (values ^ values >> np.uint64(32)) * _MIXER
