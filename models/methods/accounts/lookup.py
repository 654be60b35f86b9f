"""Looks each term up once, for all that the model wants to know of it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ...primitives.arrays import Floats, Indices, distinct
from ...text.term_sets import TermSets
from ...text.terms import Kind, Terms, Vocabulary, of_kind


class Mark(IntEnum):
    """What a term can be a sign of. Each is one bit."""

    DECLARES = 1
    IN_BURST = 2
    ON_TOPIC = 4
    NEGATES = 8
    EXCLAIMS = 16
    LINKS = 32


@dataclass(frozen=True)
class Lookup:
    """What a `TermIndex` found in some posts."""

    term_sets: TermSets
    known: TermSets  # With columns of the index in place of terms.
    marks: NDArray[np.uint8]  # For each entry of `known`.
    fold: Indices  # This and the rest are for each post.
    all_marks: NDArray[np.uint8]
    stems: NDArray[np.int32]
    is_repost: NDArray[np.bool_]
    sums: list[Floats]  # Of each table of weights, in the post's fold.

    def has(self, mark: Mark) -> NDArray[np.bool_]:
        """Return which posts have a term with the mark."""
        return self.all_marks & mark.value > 0

    def marked(self, mark: Mark) -> NDArray[np.bool_]:
        """Return which entries of `known` have the mark."""
        return self.marks & mark.value > 0


class TermIndex:
    """Holds the marks and the weights of terms."""

    def __init__(self, marked: Mapping[Mark, Terms], terms: Terms, weights: Floats) -> None:
        """`weights` is tables by folds by `terms`."""
        self.vocabulary = Vocabulary(distinct(np.concatenate([terms, *marked.values()])))
        self._marks = np.zeros(len(self.vocabulary.terms), np.uint8)
        for mark, signs in marked.items():
            self._marks[self.vocabulary.columns(signs)] |= mark.value
        self._tables, self.folds = weights.shape[:2]
        # Two tables go as one of complex numbers, which takes half the time to read and to sum.
        even = np.pad(weights.astype(np.float32), [(0, self._tables % 2), (0, 0), (0, 0)])
        self._pairs = [self.vocabulary.table(terms, p.T) for p in even[::2] + 1j * even[1::2]]

    def look_up(self, term_sets: TermSets, fold: Indices) -> Iterator[Lookup]:
        """Take the posts in blocks, of which there is at least one. `fold` is by post."""
        return (self._looked_up(block, fold[rows]) for rows, block in term_sets.blocks())

    def _looked_up(self, posts: TermSets, fold: Indices) -> Lookup:
        known = posts.columns(self.vocabulary)
        known = TermSets(known.terms.astype(np.intp), known.sizes)
        marks, cells, sums = self._marks.take(known.terms), known.terms * self.folds, []
        cells += np.repeat(fold.astype(np.uint8), known.sizes)
        for pair in self._pairs:
            both = known.reduce(np.add, pair.take(cells), complex)
            sums += [np.real(both), np.imag(both)]
        return Lookup(
            *(posts, known, marks, fold),
            all_marks=known.reduce(np.bitwise_or, marks, np.uint8),
            stems=posts.count(of_kind(posts.terms, Kind.STEM)),
            is_repost=posts.any(of_kind(posts.terms, Kind.REPOST)),
            sums=sums[: self._tables],
        )
