"""A term is a 32-bit hash whose top three bits say what kind of token it stands for."""

from collections.abc import Iterable
from enum import IntEnum
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike, NDArray
from xxhash import xxh32_intdigest

Terms = NDArray[np.uint32]
_KIND_SHIFT = 29
_BLOCK = 2**17  # Terms looked up at once: so many stay in the processor's cache.
_MIXER = np.uint32(0x9E3779B1)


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


def of_kind(terms: Terms, *wanted: Kind) -> NDArray[np.bool_]:
    """Return which terms are of a wanted kind. NumPy compares with a `Kind` itself slowly."""
    kind = kinds(terms)
    return reduce(np.logical_or, (kind == each.value for each in wanted))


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
    """Finds the column of each of millions of terms, faster than a binary search does.

    The low bits of a term's hash choose a bucket, which holds `hash ^ column`. So one read gives
    the column back for that very term, and a number past the last column for any other.
    """

    def __init__(self, terms: Terms) -> None:
        """`terms` is distinct."""
        self.terms = terms
        self._mask = np.uint32(2 ** max(12, (4 * len(terms)).bit_length()) - 1)
        hashes = _mixed(terms)
        buckets = hashes & self._mask
        self._table = np.arange(int(self._mask), -1, -1, dtype=np.uint32)
        self._table[buckets] = hashes ^ np.arange(len(terms), dtype=np.uint32)
        # Terms that share a bucket go to a smaller vocabulary, which hashes them afresh.
        ordered = np.sort(buckets)
        shared = ordered[1:][ordered[1:] == ordered[:-1]]
        self._table[shared] = shared ^ (self._mask - 1)
        crowded = np.flatnonzero(self._table[buckets] ^ buckets == self._mask - 1)
        self._overflow = Vocabulary(hashes[crowded]) if len(crowded) else None
        self._crowded = np.append(crowded, len(terms)).astype(np.uint32)

    def columns(self, terms: Terms) -> NDArray[np.uint32]:
        """Return each term's column. An unknown term gets the one after the last."""
        columns = np.empty(len(terms), np.uint32)
        for start in range(0, len(terms), _BLOCK):
            block, found = _mixed(terms[start : start + _BLOCK]), columns[start : start + _BLOCK]
            np.bitwise_xor(self._table.take(block & self._mask), block, out=found)
            if self._overflow and len(at := np.flatnonzero(found & self._mask == self._mask - 1)):
                found[at] = self._crowded.take(self._overflow.columns(block.take(at)))
            np.minimum(found, len(self.terms), out=found)
        return columns

    def find(self, terms: Terms) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
        """Return the positions in `terms` that the vocabulary knows, and their columns."""
        columns = self.columns(terms).view(np.int32)
        positions = np.flatnonzero(columns < len(self.terms))
        return positions, columns.take(positions)

    def table(self, terms: Terms, values: ArrayLike = True) -> np.ndarray:
        """Return a row for each column: the values of these known terms, and zeros for the rest."""
        values = np.asarray(values)
        table = np.zeros((len(self.terms) + 1, *values.shape[1:]), values.dtype)
        table[self.columns(terms)] = values
        return table


def _mixed(terms: Terms) -> Terms:
    """Distinct terms stay distinct. Unmixed, a word and its stem often differ in kind alone."""
    mixed = terms * _MIXER
    return np.bitwise_xor(mixed, mixed >> 16, out=mixed)
