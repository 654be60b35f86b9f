"""Each term's lean, learned by Naive Bayes from the accounts that teach.

A lean is a point in the space of contrasts between the factions. Training makes one run for each
fold, in which that fold never teaches. So a seeded account's label cannot come back to it, even by
way of the other accounts that it helped to label, and its score is a fair test.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from ...primitives.arrays import Floats, Indices
from .cross_fitting import Cells
from .settings import Settings

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Lexicon(Struct, frozen=True):
    """Turns a post into a lean. Each fold has values that none of its accounts shaped."""

    emphasis: np.ndarray  # For each term: more for rare ones, hashtags and reposts; 0 if masked.
    full_length: float  # A post whose terms have less emphasis than this counts for less.
    leans: np.ndarray  # Coordinates by folds by terms.
    origin: np.ndarray  # Coordinates by folds: the mean lean of an undeclared account's post.


@dataclass(frozen=True)
class Writings:
    """What the accounts wrote, as matrices of accounts by terms."""

    emphasis: Floats
    full_length: float
    teaching: csr_array  # With repeated terms, prolific accounts and copied texts toned down.
    reading: csr_array  # The sum of the posts by which the account is judged in training.
    posts: Floats  # The weight of those posts.
    fold: Indices


class Runs:
    """Learns the terms in all runs at once."""

    def __init__(self, writings: Writings, weight: Floats, settings: Settings) -> None:
        """`weight` says how much each account counts in the population that leans are scaled to."""
        self._writings, self._folds = writings, settings.folds
        self._cells = Cells(writings.teaching, writings.fold, settings.folds)
        self._teaching = self._cells.spread(writings.teaching).T
        self._reading = self._cells.spread(writings.reading)
        self._precision = precision_of(writings.posts)
        self._weight = (weight * self._precision / (weight.sum() + 1e-9)).astype(np.float32)
        totals, used = writings.teaching.sum(axis=0), (writings.emphasis > 0).sum()
        overall = settings.term_smoothing * totals / (totals.sum() + 1e-9) + 1 / max(used, 1)
        self._smoothing = overall.astype(np.float32)
        # Runs by accounts: whether the account may teach in the run.
        self.teaches = writings.fold != np.arange(settings.folds)[:, None]

    def learn(self, teachers: Floats) -> tuple[Floats, Floats]:
        """Return the counts, and each account's mean lean as runs by coordinates by accounts.

        `teachers` is runs by factions by accounts. In each run, the other folds too are scored
        without their own fold's counts.
        """
        runs, factions, accounts = teachers.shape
        counts = self._teaching @ teachers.reshape(-1, accounts).T.astype(np.float32, order="C")
        rates = self._cells.elsewhere(counts)
        rates /= (self._cells.outside_folds(counts) + 1e-9).take(self._cells.folds, axis=0)
        rates += self._smoothing[self._cells.terms, None]
        leans = np.log(rates, out=rates).reshape(-1, factions) @ contrasts(factions).T
        sums = self._reading @ leans.reshape(len(rates), runs * (factions - 1))
        means = sums.T.reshape(runs, factions - 1, accounts) / self._writings.posts.clip(1e-9)
        return counts, np.ascontiguousarray(means, np.float32)

    def standardised(self, means: Floats) -> Floats:
        """Centre and scale each run's leans, so that all runs' can be compared."""
        origin, scale = self._origin_and_scale(means)
        return (means - origin[..., None]) / scale[:, None, None]

    def held_out(self, leans: Floats) -> Floats:
        """Return coordinates by accounts: each account's lean in the run that hid its fold."""
        return np.ascontiguousarray(leans[self._writings.fold, :, np.arange(leans.shape[2])].T)

    def lexicon(self, counts: Floats, means: Floats) -> Lexicon:
        """Return the lexicon that gives any account its held-out, standardised lean."""
        origin, scale = self._origin_and_scale(means)
        totals = self._cells.by_term(counts).reshape(len(self._smoothing), self._folds, -1)
        logs = np.log(totals / (totals.sum(axis=0) + 1e-9) + self._smoothing[:, None, None])
        leans = (logs @ contrasts(logs.shape[2]).T).T / scale[:, None]
        emphasis = self._writings.emphasis.astype(np.float32)
        return Lexicon(
            emphasis,
            self._writings.full_length,
            np.ascontiguousarray(leans, np.float16),
            origin.T / scale,
        )

    def _origin_and_scale(self, means: Floats) -> tuple[Floats, Floats]:
        origin = means @ self._weight / (self._weight.sum() + np.float32(1e-9))
        variance = np.square(means - origin[..., None]).mean(axis=1) @ self._weight
        return origin, np.sqrt(variance) + np.float32(0.01)


def post_weights(length: Floats, full_length: float) -> Floats:
    """Return how much posts count. A few common words say less than a whole sentence."""
    return np.square(length / full_length).clip(0, 1)


def precision_of(posts: Floats) -> Floats:
    """Return how many independent posts an account's posts are worth. They share its habits."""
    return np.minimum(posts, np.sqrt(posts.clip(0))).clip(0)


def contrasts(factions: int) -> Floats:
    """Return Helmert's orthonormal rows, which span all that is not common to the factions."""
    sizes = np.arange(1, factions)[:, None]
    rows = np.tri(factions - 1, factions) - sizes * np.eye(factions - 1, factions, 1)
    return (rows / np.sqrt(sizes * (sizes + 1))).astype(np.float32)
