"""A term is a 32-bit hash whose top three bits say what kind of token it stands for."""

from collections.abc import Iterable
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh32_intdigest

Terms = NDArray[np.uint32]
_KIND_SHIFT = 29


class Kind(IntEnum):
    """Says what sort of token a term stands for."""

    STEM = 0
    WORD = 1  # The word as written. Kept so that a word can become a seed later.
    HASHTAG = 2
    MENTION = 3
    REPOST = 4  # The reposted account, or the writer where that account is a seed.
    EMOJI = 5
    EXTRA = 6  # Made by one method for its own use.
    STYLE = 7  # A mark of how the post is written, such as having a link.


def term(kind: Kind, token: str) -> int:
    """Return the term that stands for a token of the given kind."""
    return kind << _KIND_SHIFT | xxh32_intdigest(token.encode()) >> (32 - _KIND_SHIFT)


def kinds(terms: Terms) -> np.ndarray:
    """Return the `Kind` of each term."""
    return terms >> _KIND_SHIFT


def sorted_terms(terms: Iterable[int]) -> Terms:
    """Return the distinct terms as an array, in order."""
    return np.array(sorted(set(terms)), np.uint32)


def token_kind(token: str) -> Kind:
    """Return whether a token is a hashtag, a mention, a word or an emoji."""
    if token[0] == "#":
        return Kind.HASHTAG
    if token[0] == "@":
        return Kind.MENTION
    return Kind.WORD if token[0].isalnum() else Kind.EMOJI


class Vocabulary:
    """Finds the column of each of millions of terms, faster than a binary search does."""

    def __init__(self, terms: Terms) -> None:
        """`terms` is sorted and distinct."""
        self.terms = terms
        self._mask = np.uint32(2 ** max(12, (16 * len(terms)).bit_length()) - 1)
        buckets = terms & self._mask
        self._shared = len(terms)
        self._table = np.full(int(self._mask) + 1, -1, np.int32)
        self._table[buckets] = np.arange(len(terms))
        self._table[np.bincount(buckets, minlength=len(self._table)) > 1] = self._shared

    def find(self, terms: Terms) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
        """Return the positions in `terms` that the vocabulary knows, and their columns."""
        columns = self._table.take(terms & self._mask)
        positions = np.flatnonzero(columns >= 0)
        columns, terms = columns[positions], terms[positions]
        shared = np.flatnonzero(columns == self._shared)
        columns[shared] = np.searchsorted(self.terms, terms[shared]).clip(max=self._shared - 1)
        known = self.terms.take(columns) == terms
        return positions[known], columns[known]
