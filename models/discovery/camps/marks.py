"""The marks of every post: its hashtags, the accounts that it mentions, and the one it reposts."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ...primitives.arrays import Indices, distinct
from ...text.term_sets import TermSets
from ...text.terms import Kind, Terms, Vocabulary, kinds
from ..spam import Origins


def only_marks(term_sets: TermSets) -> TermSets:
    """Drop the words, which say what someone talks about more than whom they back."""
    return term_sets.keep(
        np.isin(kinds(term_sets.terms), [Kind.HASHTAG, Kind.MENTION, Kind.REPOST])
    )


@dataclass(frozen=True)
class Marks:
    """Lists every use of a mark, as a post and a column."""

    terms: Terms  # By column.
    posts: np.ndarray
    columns: np.ndarray
    account: Indices  # By post, from 0.
    origins: Origins

    @classmethod
    def of(cls, marks: TermSets, account: Indices, origins: Origins) -> Self:
        """Index posts that hold only their marks."""
        terms = distinct(marks.terms)
        return cls(terms, *marks.find(Vocabulary(terms)), account, origins)

    def users(self, wanted: np.ndarray | None = None) -> csr_array:
        """Return accounts by marks, with a one where the account has the mark in a wanted post."""
        kept = slice(None) if wanted is None else wanted[self.posts]
        rows, columns = self.account[self.posts[kept]], self.columns[kept]
        shape = self.account.max(initial=-1) + 1, len(self.terms)
        matrix = csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)
        matrix.data[:] = 1
        return matrix
