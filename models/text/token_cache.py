"""Finds the terms of each chunk of text.

Nearly every chunk of a stream has been seen before. So chunks are looked up as arrays, and only a
new one is ever a Python string.
"""

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ..primitives.arrays import Indices, grown, ranges
from ..primitives.hash_index import HashIndex
from .chunks import Chunks
from .terms import Terms


class TokenCache:
    """Remembers the terms of each chunk of text, so that a chunk is tokenized only once."""

    def __init__(self, terms_of: Callable[[str, int], Sequence[int]]) -> None:
        """`terms_of` takes a chunk and its context, which is a number for all else that matters."""
        self.size = 0  # Chunks and terms remembered.
        self._terms_of = terms_of
        self._slots = HashIndex()
        self._places = np.zeros((0, 2), np.int32)  # By slot: where its terms start, and how many.
        self._terms = np.zeros(0, np.uint32)
        self._used = 0

    def terms(self, chunks: Chunks, contexts: NDArray[np.uint64]) -> tuple[Indices, Terms]:
        """Return every term of every chunk, with the position of its text."""
        known = self._slots.size
        slots = self._slots.assign(chunks.hashes(contexts))
        if count := self._slots.size - known:
            unknown, new = np.flatnonzero(slots >= known), np.empty(count, np.intp)
            new[slots[unknown] - known] = unknown
            self._remember(
                list(map(self._terms_of, chunks.texts(new), contexts[new].tolist(), strict=True))
            )
        starts, sizes = self._places.take(slots, axis=0).T
        totals = np.add.reduceat(sizes, chunks.firsts)
        return np.repeat(np.arange(len(totals)), totals), self._terms.take(ranges(starts, sizes))

    def _remember(self, lists: list[Sequence[int]]) -> None:
        sizes, end = np.fromiter(map(len, lists), np.intp, len(lists)), self._slots.size
        first, self._used = self._used, self._used + int(sizes.sum())
        self._places, self._terms = grown(self._places, end), grown(self._terms, self._used)
        self._places[end - len(lists) : end] = np.c_[first + sizes.cumsum() - sizes, sizes]
        self._terms[first : self._used] = np.fromiter(chain.from_iterable(lists), np.uint32)
        self.size = end + self._used
