"""What every method provides.

Everything adds up, which lets any number of workers share the work:

    posts --score--> evidence --sum by account--> tallies --judge--> ballots --sum--> estimate
"""

from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from ..measures.intervals import Estimate
from ..measures.verdicts import PostVerdicts, Verdicts
from ..primitives.arrays import Floats
from ..text.term_sets import TermSets


class Model(Protocol):
    """A trained method. Each row of an answer depends on the same row of the question alone."""

    def score(self, term_sets: TermSets, account_hash: NDArray[np.uint16]) -> Floats:
        """Return each post's evidence. `account_hash` is its author's, as in the sample.

        Evidence is kept as float16, whose sums in float64 are exact in any order.
        """
        ...

    def judge(self, tallies: Floats) -> Verdicts:
        """Judge accounts. A tally of zeros, which has no posts, gives zero posts and ballots."""
        ...

    def judge_posts(self, evidence: Floats, tallies: Floats) -> PostVerdicts:
        """Judge posts. `tallies` has the tally of each post's author."""
        ...

    def estimate(self, ballots: Floats) -> Estimate:
        """Shares and 95% intervals for groups of accounts: all, a region, a window of time."""
        ...


@runtime_checkable
class Discerning(Protocol):
    """A model that also tells which accounts back nobody, and which post copied text."""

    def unaligned(self, ballots: Floats) -> Estimate:
        """Return the part of each group that backs no faction, as a single column."""
        ...

    def coordinated(self, ballots: Floats) -> Floats:
        """Return how many accounts of each group took part in a burst."""
        ...

    def votes(self, ballots: Floats) -> Floats:
        """Return how much each group counts: its accounts, less a discount for copied text."""
        ...


@runtime_checkable
class ByAuthor(Protocol):
    """A model that gives each post its author's verdict, so that an account is judged but once."""

    def iterations(self, evidence: Floats) -> NDArray[np.intp]:
        """Return the `iteration` that `judge_posts` gives each post."""
        ...


@runtime_checkable
class Placing(Protocol):
    """A model that can place accounts on a line, and say which posts are copies."""

    def positions(self, tallies: Floats) -> tuple[Floats, Floats]:
        """Return each account's position or NaN, and each faction's typical one."""
        ...

    def bursts(self, term_sets: TermSets) -> NDArray[np.intp]:
        """Return the burst that each post is a copy in, from 0 for the largest, or else -1."""
        ...

    def in_full(self, tallies: Floats) -> Floats:
        """Return the tallies that copies would give if they counted as other posts do."""
        ...
