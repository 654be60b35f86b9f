"""Many posts' terms in two flat arrays."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ..primitives.arrays import distinct, ranges, run_starts
from .terms import Terms, Vocabulary

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class TermSets(Struct, frozen=True):
    """Holds many posts as unordered sets of terms: post 0 has the first `sizes[0]`, and so on."""

    terms: np.ndarray
    sizes: np.ndarray

    def __len__(self) -> int:
        return len(self.sizes)

    @classmethod
    def from_pairs(cls, rows: np.ndarray, terms: Terms, count: int) -> Self:
        """Collect (post, term) pairs. Sorting drops repeats, and the order of the words too."""
        pairs = distinct(rows.astype(np.uint64) << np.uint64(32) | terms)
        sizes = np.bincount((pairs >> np.uint64(32)).astype(np.intp), minlength=count)
        return cls(pairs.astype(np.uint32), sizes.astype(np.int32))

    @classmethod
    def join(cls, parts: Sequence["TermSets"]) -> Self:
        """Return the posts of all the parts, in order."""
        return cls(
            np.concatenate([np.empty(0, np.uint32), *(part.terms for part in parts)]),
            np.concatenate([np.empty(0, np.int32), *(part.sizes for part in parts)]),
        )

    def rows(self) -> NDArray[np.int32]:
        """Return the post that each entry of `terms` belongs to."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.sizes)

    def take(self, rows: np.ndarray) -> "TermSets":
        """Return the posts at the given positions, in that order."""
        sizes = self.sizes[rows]
        return TermSets(self.terms[ranges(np.cumsum(self.sizes)[rows] - sizes, sizes)], sizes)

    def keep(self, wanted: NDArray[np.bool_]) -> "TermSets":
        """Return the same posts, with only the entries of `terms` that are wanted."""
        return TermSets(self.terms[wanted], self.count(wanted))

    def find(self, vocabulary: Vocabulary) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Return the post and the column of each term in the vocabulary, in post order."""
        positions, columns = vocabulary.find(self.terms)
        if 8 * len(positions) > len(self.terms):
            return self.rows()[positions], columns
        return np.cumsum(self.sizes).searchsorted(positions, "right").astype(np.int32), columns

    def only(self, vocabulary: Vocabulary) -> "TermSets":
        """Return the same posts, with only the terms that are in the vocabulary."""
        rows, columns = self.find(vocabulary)
        sizes = np.bincount(rows, minlength=len(self)).astype(np.int32)
        return TermSets(vocabulary.terms[columns], sizes)

    def count(self, marked: NDArray[np.bool_]) -> NDArray[np.int32]:
        """Return how many of each post's entries in `terms` are marked."""
        marked_before = np.zeros(len(marked) + 1, np.int32)
        np.cumsum(marked, out=marked_before[1:])
        return np.diff(marked_before[np.cumsum(self.sizes)], prepend=np.int32(0))

    def count_users(self, account: np.ndarray) -> tuple[Terms, np.ndarray]:
        """Return the distinct terms in order, and how many accounts use each.

        `account` has the number of each post's author.
        """
        authors = np.repeat(account.astype(np.uint64), self.sizes)
        terms = distinct(self.terms.astype(np.uint64) << np.uint64(32) | authors) >> np.uint64(32)
        starts = run_starts(terms)
        return terms[starts].astype(np.uint32), np.diff(starts, append=len(terms))

    def copies(self, account: np.ndarray) -> np.ndarray:
        """Return, for each post, how many accounts have a post with the very same terms."""
        fingerprints = self.fingerprints()
        texts, users = TermSets(fingerprints, np.ones(len(self), np.int32)).count_users(account)
        return users[texts.searchsorted(fingerprints)]

    def fingerprints(self) -> Terms:
        """Return a hash for each post, which is the same for posts with the same terms."""
        sums = np.zeros(len(self.terms) + 1, np.uint32)
        np.cumsum(self.terms, out=sums[1:])
        return np.diff(sums[np.cumsum(self.sizes)], prepend=np.uint32(0))

    def matrix(self, vocabulary: Vocabulary) -> "csr_array":
        """Return a matrix of posts by columns, with a one wherever the post has the term."""
        from scipy.sparse import csr_array  # Slow to import, and the smallest inputs need none.

        rows, columns = self.find(vocabulary)
        starts = np.searchsorted(rows, np.arange(len(self) + 1, dtype=np.int32)).astype(np.int32)
        shape = (len(self), len(vocabulary.terms))
        return csr_array((np.ones(len(columns), np.float32), columns, starts), shape=shape)
