"""What every method provides.

Everything adds up, which lets any number of workers share the work:

    posts --score--> evidence --sum by account--> tallies --judge--> ballots --sum--> estimate
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ..bags import Bags

Floats = NDArray[np.floating]
UNDECIDED = -1


@dataclass(frozen=True)
class Verdicts:
    """One row for each account."""

    faction: NDArray[np.intp]  # Or UNDECIDED.
    confidence: Floats
    posts: Floats  # Accounts by factions: the posts classified for each.
    ballots: Floats  # Whatever `estimate` needs the sum of.


@dataclass(frozen=True)
class PostVerdicts:
    """One row for each post."""

    faction: NDArray[np.intp]  # Or UNDECIDED.
    confidence: Floats
    iteration: NDArray[np.intp]  # Which iteration labelled it: 0 for a seed.


@dataclass(frozen=True)
class Estimate:
    """Groups by factions. A group with no evidence is all NaN."""

    share: Floats
    low: Floats
    high: Floats


class Model(Protocol):
    """Each row of an answer depends on the same row of the question, and on nothing else."""

    def score(self, bags: Bags, rank: NDArray[np.uint16]) -> Floats:
        """Each post's evidence. `rank` is its author's hash, the same as in the sample.

        Evidence is kept as float16, whose sums in float64 are exact in any order.
        """
        ...

    def judge(self, tallies: Floats) -> Verdicts:
        """A tally of zeros, which is an account with no posts, gives zero posts and ballots."""
        ...

    def judge_posts(self, evidence: Floats, tallies: Floats) -> PostVerdicts:
        """`tallies` has the tally of each post's author."""
        ...

    def estimate(self, ballots: Floats) -> Estimate:
        """Shares and 95% intervals for groups of accounts: all, a region, a window of time."""
        ...
