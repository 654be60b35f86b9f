"""Many posts' terms in two flat arrays."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Self

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ..primitives.arrays import distinct, ranges, run_starts
from .terms import Kind, Terms, Vocabulary, of_kind

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_BLOCK = 2**15  # Posts worked on at once. Fewer make threads trade the GIL too often.


class TermSets(Struct, frozen=True):
    """Holds many posts as unordered sets of terms: post 0 has the first `sizes[0]`, and so on."""

    terms: np.ndarray
    sizes: np.ndarray

    def __len__(self) -> int:
        return len(self.sizes)

    @classmethod
    def from_pairs(cls, rows: np.ndarray, terms: Terms, count: int) -> Self:
        """Collect (post, term) pairs. Sorting drops repeats, and the order of the words too."""
        pairs = distinct(_paired(rows, terms))
        ends = pairs.searchsorted(np.arange(count + 1, dtype=np.uint64) << np.uint64(32))
        return cls(pairs.astype(np.uint32), np.diff(ends).astype(np.int32))

    @classmethod
    def join(cls, parts: Sequence[TermSets]) -> Self:
        """Return the posts of all the parts, in order."""
        return cls(
            np.concatenate([np.empty(0, np.uint32), *(part.terms for part in parts)]),
            np.concatenate([np.empty(0, np.int32), *(part.sizes for part in parts)]),
        )

    def rows(self) -> NDArray[np.int32]:
        """Return the post that each entry of `terms` belongs to."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.sizes)

    def take(self, rows: np.ndarray) -> TermSets:
        """Return the posts at the given positions, in that order."""
        sizes = self.sizes[rows]
        starts = np.cumsum(self.sizes)[rows] - sizes
        taken = TermSets(np.empty(sizes.sum(), self.terms.dtype), sizes)
        for part, block in taken.blocks():
            block.terms[:] = self.terms.take(ranges(starts[part], block.sizes))
        return taken

    def blocks(self, size: int = _BLOCK) -> Iterator[tuple[slice, TermSets]]:
        """Yield views of `size` posts at a time, with their positions. No posts are one block."""
        end = 0
        for first in range(0, max(len(self), 1), size):
            sizes = self.sizes[rows := slice(first, first + size)]
            start, end = end, end + int(sizes.sum())
            yield rows, TermSets(self.terms[start:end], sizes)

    def keep(self, wanted: NDArray[np.bool_]) -> TermSets:
        """Return the same posts, with only the entries of `terms` that are wanted."""
        return TermSets(self.terms.compress(wanted), self.count(wanted))

    def find(self, vocabulary: Vocabulary) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Return the post and the column of each term in the vocabulary, in post order."""
        positions, columns = vocabulary.find(self.terms)
        if 8 * len(positions) > len(self.terms):
            return self.rows().take(positions), columns
        return np.cumsum(self.sizes).searchsorted(positions, "right").astype(np.int32), columns

    def only(self, vocabulary: Vocabulary) -> TermSets:
        """Return the same posts, with only the terms that are in the vocabulary."""
        return self.keep(vocabulary.columns(self.terms) < len(vocabulary.terms))

    def columns(self, vocabulary: Vocabulary) -> TermSets:
        """Return the same posts, with the columns of their known terms in place of terms."""
        columns = vocabulary.columns(self.terms).view(np.int32)
        return TermSets(columns, self.sizes).keep(columns < len(vocabulary.terms))

    def count(self, marked: NDArray[np.bool_]) -> NDArray[np.int32]:
        """Return how many of each post's entries in `terms` are marked."""
        return self.reduce(np.add, marked, np.int32)

    def any(self, marked: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Return whether any of each post's entries in `terms` is marked."""
        return self.reduce(np.bitwise_or, marked.view(np.uint8), np.uint8).view(bool)

    def sums(self, values: np.ndarray) -> NDArray[np.float64]:
        """Sum a number for each entry in `terms` by its post."""
        return self.reduce(np.add, values, np.float64)

    def reduce(self, operation: np.ufunc, values: np.ndarray, dtype: type) -> np.ndarray:
        """Combine a value for each entry in `terms` by its post. An empty post gets zero."""
        starts = self.sizes.cumsum() - self.sizes
        values = values.astype(dtype, copy=False)  # If `reduceat` casts, it holds the GIL.
        if self.sizes.all():
            return operation.reduceat(values, starts, dtype=dtype)
        reduced, filled = np.zeros(len(self), dtype), np.flatnonzero(self.sizes > 0)
        reduced[filled] = operation.reduceat(values, starts.take(filled), dtype=dtype)
        return reduced

    def count_users(self, account: np.ndarray) -> tuple[Terms, np.ndarray]:
        """Return the distinct terms in order, and how many accounts use each.

        `account` has the number of each post's author.
        """
        return count_users(self.terms, np.repeat(account.astype(np.uint32), self.sizes))

    def copies(self, account: np.ndarray) -> np.ndarray:
        """Return, for each post, how many accounts have a post with the very same terms."""
        fingerprints = self.fingerprints()
        texts, users = count_users(fingerprints, account)
        return users[Vocabulary(texts).columns(fingerprints)]

    def fingerprints(self) -> Terms:
        """Return a hash for each post, which is the same for posts with the same terms."""
        return self.reduce(np.add, self.terms, np.uint32)

    def without_words(self) -> TermSets:
        """Return the posts without the words as written, of which a replay keeps only a few."""
        return self.keep(~of_kind(self.terms, Kind.WORD))

    def matrix(self, vocabulary: Vocabulary) -> csr_array:
        """Return a matrix of posts by columns, with a one wherever the post has the term."""
        from scipy.sparse import csr_array  # Slow to import, and the smallest inputs need none.

        known = self.columns(vocabulary)
        starts = np.append(0, known.sizes.cumsum()).astype(np.int32)
        shape = (len(self), len(vocabulary.terms))
        return csr_array((np.ones(len(known.terms), np.float32), known.terms, starts), shape=shape)


def count_users(keys: NDArray[np.uint32], account: np.ndarray) -> tuple[Terms, np.ndarray]:
    """Return the distinct keys in order, and how many accounts use each, given pairs of the two."""
    pairs = _paired(keys, account)
    pairs.sort()
    halves = pairs.view("<u4")
    starts = run_starts(halves[1::2])
    repeats = np.flatnonzero(pairs[1:] == pairs[:-1])
    ends = np.append(starts, len(keys))
    return halves[1::2][starts], np.diff(ends - repeats.searchsorted(ends))


def _paired(high: np.ndarray, low: np.ndarray) -> NDArray[np.uint64]:
    pairs = np.empty((len(high), 2), "<u4")
    pairs[:, 0], pairs[:, 1] = low, high
    return pairs.view("<u8").ravel()
