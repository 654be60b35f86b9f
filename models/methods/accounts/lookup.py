"""Posts whose terms were looked up once, so that each further question costs one table."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...primitives.arrays import Floats, Indices
from ...text.term_sets import TermSets
from ...text.terms import Kind, Vocabulary, kinds


@dataclass(frozen=True)
class Lookup:
    """Answers for each post from tables that `Vocabulary.table` made."""

    term_sets: TermSets
    columns: Indices  # For each entry of the term sets,
    cells: Indices  # and its place in a table of columns by folds.
    stems: NDArray[np.int32]  # For each post: how many it has.
    is_repost: NDArray[np.bool_]
    fold: Indices

    def marked(self, table: np.ndarray) -> np.ndarray:
        """Return the table's mark for each entry of the term sets."""
        return table.take(self.columns)

    def sums(self, table: Floats) -> Floats:
        """Sum each post's values in a table of columns, or of columns by folds."""
        return self.term_sets.sums(table.take(self.cells if table.ndim > 1 else self.columns))


def lookups(
    term_sets: TermSets, vocabulary: Vocabulary, fold: Indices, folds: int
) -> Iterator[Lookup]:
    """Look the posts up in blocks, of which there is at least one. `fold` is by post."""
    for rows, block in term_sets.blocks():
        columns, kind = vocabulary.columns(block.terms).astype(np.intp), kinds(block.terms)
        cells = columns * folds
        cells += np.repeat(fold[rows], block.sizes)
        stems, is_repost = block.count(kind == Kind.STEM), block.any(kind == Kind.REPOST)
        yield Lookup(block, columns, cells, stems, is_repost, fold[rows])
