"""Algorithm 2 of the IOM-NN paper: from labelled posts to polarized accounts and shares."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..campaign.schema import Campaign
from ..measures.intervals import Estimate, sampled
from ..measures.verdicts import UNDECIDED, PostVerdicts, Verdicts
from ..primitives.arrays import Floats
from ..primitives.columns import Columns, One, Rest
from ..text.term_sets import TermSets


@dataclass(frozen=True)
class Evidence(Columns):
    """What the runs said of a post."""

    labels: Rest  # Its label in each run, one-hot.
    confidence: One
    iteration: One


class PostLabelling(ABC):
    """The base of a model that labels single posts, once in each of its runs."""

    def __init__(self, campaign: Campaign, runs: int = 1) -> None:
        self.settings = campaign.iom_nn
        self.factions = len(campaign.factions)
        self.runs = runs

    @abstractmethod
    def label(self, term_sets: TermSets) -> list[PostVerdicts]:
        """The posts' labels in each run."""

    def score(self, term_sets: TermSets, account_hash: NDArray[np.uint16]) -> Floats:
        """Return each post's `Evidence`."""
        runs = self.label(term_sets)
        one_hot = [run.faction[:, None] == np.arange(self.factions) for run in runs]
        labelled = np.maximum(sum(run.faction != UNDECIDED for run in runs), 1)
        confidence = sum(run.confidence * (run.faction != UNDECIDED) for run in runs) / labelled
        iteration = sum(run.iteration * (run.faction != UNDECIDED) for run in runs) / labelled
        return Evidence(np.hstack(one_hot), np.asarray(confidence), np.asarray(iteration)).array()

    def judge(self, tallies: Floats) -> Verdicts:
        """Find the polarized accounts in each run."""
        counts = self._by_run(tallies)
        classified = counts.sum(axis=2, keepdims=True)
        fraction = counts / np.maximum(classified, 1)
        polarized = (
            (fraction > self.settings.majority)
            & (fraction == fraction.max(axis=2, keepdims=True))
            & (classified >= self.settings.min_posts)
            & (classified <= (self.settings.max_posts or np.inf))
        )
        polarized &= polarized.sum(axis=2, keepdims=True) == 1
        scores = fraction * polarized
        return Verdicts(
            faction=_majority_of_runs(polarized),
            confidence=scores.mean(axis=1).max(axis=1),
            posts=counts.mean(axis=1),
            ballots=scores.reshape(len(tallies), self.runs * self.factions),
        )

    def judge_posts(self, evidence: Floats, tallies: Floats) -> PostVerdicts:
        """Give each post the label that most runs gave it."""
        faction = _majority_of_runs(self._by_run(evidence))
        posts = Evidence.of(evidence, self.factions)
        return PostVerdicts(faction, posts.confidence, np.rint(posts.iteration).astype(np.intp))

    def estimate(self, ballots: Floats) -> Estimate:
        """The mean of the runs' shares, with a Wilson interval widened by their spread."""
        scores = ballots.reshape(len(ballots), self.runs, self.factions)
        totals = scores.sum(axis=2, keepdims=True)
        voted = totals > 1e-6  # Sums kept by adding and subtracting can leave dust.
        with np.errstate(invalid="ignore", divide="ignore"):
            shares = np.where(voted, scores / totals, 0)
            runs = voted.sum(axis=1)
            share = (shares.sum(axis=1) / runs).clip(0, 1)
            spread = (voted * (shares - share[:, None]) ** 2).sum(axis=1) / np.maximum(runs - 1, 1)
            return sampled(share, totals.sum(axis=1) / runs).widened(np.sqrt(spread))

    def _by_run(self, rows: Floats) -> Floats:
        return Evidence.of(rows, self.factions).labels.reshape(len(rows), self.runs, self.factions)


def _majority_of_runs(votes: np.ndarray) -> NDArray[np.intp]:
    support = votes.mean(axis=1)
    return np.where(support.max(axis=1) > 0.5, support.argmax(axis=1), UNDECIDED)
