"""Many posts' terms in two flat arrays."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ..primitives.arrays import distinct, ranges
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
        kept_before = np.concatenate([[0], np.cumsum(wanted, dtype=np.int32)])
        sizes = np.diff(kept_before[np.cumsum(self.sizes)], prepend=0)
        return TermSets(self.terms[wanted], sizes.astype(np.int32))

    def find(self, vocabulary: Vocabulary) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Return the post and the column of each term in the vocabulary, in post order."""
        positions, columns = vocabulary.find(self.terms)
        return self.rows()[positions], columns

    def matrix(self, vocabulary: Vocabulary) -> "csr_array":
        """Return a matrix of posts by columns, with a one wherever the post has the term."""
        from scipy.sparse import csr_array  # Slow to import, and the smallest inputs need none.

        rows, columns = self.find(vocabulary)
        starts = np.searchsorted(rows, np.arange(len(self) + 1, dtype=np.int32)).astype(np.int32)
        shape = (len(self), len(vocabulary.terms))
        return csr_array((np.ones(len(columns), np.float32), columns, starts), shape=shape)
