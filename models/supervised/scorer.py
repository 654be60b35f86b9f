"""From a matrix of counts to class probabilities: one form that holds every fitted model."""

from typing import Any

import numpy as np
from msgspec import Struct

from ..primitives.arrays import Floats, softmax

MAX_LOG_ODDS = 20.0  # Gaussian Naive Bayes reaches millions, which would flatten a sigmoid.


class Sigmoid(Struct, tag=True):
    """Platt's calibration, from log-odds to probabilities."""

    slope: float
    intercept: float

    def __call__(self, log_odds: Floats) -> Floats:
        bounded = log_odds.clip(-MAX_LOG_ODDS, MAX_LOG_ODDS)
        return np.exp(-np.logaddexp(0, -self.slope * bounded - self.intercept))


class Isotonic(Struct, tag=True):
    """A calibration that is any rising curve from log-odds to probabilities."""

    log_odds: np.ndarray
    probability: np.ndarray

    def __call__(self, log_odds: Floats) -> Floats:
        return np.interp(log_odds, self.log_odds, self.probability)


class Scorer(Struct):
    """A class's score is (x @ weights + x² @ squares) / sqrt(1 + x @ lengths) + bias."""

    weights: np.ndarray  # Columns by classes.
    bias: np.ndarray
    binary: bool = False  # Whether x is presence instead of a count.
    squares: np.ndarray | None = None
    lengths: np.ndarray | None = None
    calibration: list[Sigmoid | Isotonic] = []  # One for each class, or none.

    def scores(self, counts: Any) -> Floats:
        """`counts` is a sparse array, posts by columns."""
        x = presence(counts) if self.binary else counts
        scores = (x @ self.weights).astype(np.float64)
        if self.squares is not None:
            scores += x.power(2) @ self.squares
        if self.lengths is not None:
            scores /= np.sqrt(1 + x @ self.lengths)[:, None]
        return scores + self.bias

    def probabilities(self, counts: Any) -> Floats:
        """Return each row's probability of each class."""
        scores = self.scores(counts)
        if not self.calibration:
            return softmax(scores)
        curves = zip(self.calibration, log_odds(scores).T, strict=True)
        calibrated = np.column_stack([curve(odds) for curve, odds in curves]) + 1e-9
        return calibrated / calibrated.sum(axis=1, keepdims=True)


def presence(counts: Any) -> Any:
    """Turn a sparse matrix of counts into one of ones and zeros."""
    return type(counts)(
        ((counts.data > 0).astype(np.float32), counts.indices, counts.indptr), shape=counts.shape
    )


def log_odds(scores: Floats) -> Floats:
    """Each class against all the others."""
    rest = [np.logaddexp.reduce(np.delete(scores, k, 1), axis=1) for k in range(scores.shape[1])]
    return scores - np.column_stack(rest)
