"""The bounded set of accounts that a method learns from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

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
