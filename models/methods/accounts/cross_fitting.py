"""Counts terms so that no account is ever scored by what its own fold contributed."""

from typing import TYPE_CHECKING

import numpy as np

from ...primitives.arrays import Floats, Indices

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Cells:
    """The pairs of a term and a fold that occur in a matrix, which are few for a rare term."""

    def __init__(self, matrix: csr_array, fold: Indices, folds: int) -> None:
        """The matrix has a column for each term, and `fold` has each row's fold."""
        from scipy.sparse import csr_array

        self._fold, self._folds = fold.astype(np.int32), folds
        terms = matrix.shape[1]  # pyright: ignore[reportOptionalSubscript]
        occurs = np.bincount(self._pairs(matrix), minlength=terms * folds) > 0
        self._cell = (np.cumsum(occurs) - 1).astype(np.int32)
        self.terms, self.folds = np.divmod(np.flatnonzero(occurs), folds)
        ones, cells = np.ones(len(self.terms), np.float32), np.arange(len(self.terms))
        self._by_term = csr_array((ones, (self.terms, cells)), (terms, len(cells)))
        self._by_fold = csr_array((ones, (self.folds, cells)), (folds, len(cells)))

    def spread(self, matrix: csr_array) -> csr_array:
        """Give a matrix a column for each cell. It may have entries only where the first had."""
        parts = (matrix.data, self._cell[self._pairs(matrix)], matrix.indptr)
        return type(matrix)(parts, (len(self._fold), len(self.terms)))

    def by_term(self, counts: Floats) -> Floats:
        """Sum rows of counts, one for each cell, over the folds."""
        return self._by_term @ counts

    def outside_folds(self, counts: Floats) -> Floats:
        """Return, for each fold, the sum of the counts of all terms in the other folds."""
        by_fold = self._by_fold @ counts
        return (by_fold.sum(axis=0) - by_fold).clip(0)

    def elsewhere(self, counts: Floats) -> Floats:
        """Return, for each cell, its term's count in the other folds."""
        others = self.by_term(counts).take(self.terms, axis=0)
        others -= counts
        return others.clip(0, out=others)

    def table(self, counts: Floats) -> Floats:
        """Return `elsewhere` for every fold and term, whether they occur together or not."""
        others = np.repeat(self.by_term(counts)[None], self._folds, axis=0)
        others[self.folds, self.terms] -= counts
        return others.clip(0, out=others)

    def _pairs(self, matrix: csr_array) -> np.ndarray:
        return matrix.indices * self._folds + np.repeat(self._fold, np.diff(matrix.indptr))
