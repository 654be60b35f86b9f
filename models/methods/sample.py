"""The bounded set of accounts that a method learns from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..primitives.arrays import Floats, Indices
from ..text.term_sets import TermSets

POSTS_PER_ACCOUNT = 300  # The most that a sample takes of one account.


@dataclass(frozen=True)
class Sample:
    """Its content and order depend on the posts held alone, never on arrival or on the key."""

    term_sets: TermSets
    account: NDArray[np.intp]  # For each post, from 0 and ascending.
    account_hash: NDArray[np.uint16]  # For each account: the hash that `Model.score` is also given.
    weight: NDArray[np.float64]  # For each account: how many it stands for, 1 if all were taken.
    names: dict[int, str]  # The readable form of those terms that many accounts use.
    # Accounts by factions and then none: how many coders gave the account that code.
    codes: Floats | None = None
    drawn: NDArray[np.bool_] | None = None  # For each account: whether it is in the coded sample.
    times: Floats | None = None  # For each post, or NaN if it has none.

    def tallies(self, evidence: Floats, account: Indices | None = None) -> Floats:
        """Sum posts' evidence by account, as workers do. By default the posts are the sample's."""
        authors = self.account if account is None else account
        columns = np.ascontiguousarray(evidence.astype(np.float16).T)
        return np.column_stack([np.bincount(authors, c, len(self.weight)) for c in columns]) * 1.0
