"""What every method provides.

Everything adds up, which lets any number of workers share the work:

    posts --score--> evidence --sum by account--> tallies --judge--> ballots --sum--> estimate
"""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ..measures.intervals import Estimate
from ..measures.verdicts import PostVerdicts, Verdicts
from ..primitives.arrays import Floats
from ..text.term_sets import TermSets


class Model(Protocol):
    """Each row of an answer depends on the same row of the question, and on nothing else."""

    def score(self, term_sets: TermSets, account_hash: NDArray[np.uint16]) -> Floats:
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
