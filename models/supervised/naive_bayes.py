"""The second paper's models: three kinds of Naive Bayes, plain or calibrated."""

from typing import Any

import numpy as np
from msgspec.structs import replace
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB, MultinomialNB

from ..primitives.arrays import Floats
from ..primitives.errors import InputError
from .base import CountClassifier, indicator
from .scorer import MAX_LOG_ODDS, Isotonic, Scorer, Sigmoid, log_odds

VARIANCE_SMOOTHING = 1e-9  # As in scikit-learn's GaussianNB, which the paper used.


class NaiveBayes(CountClassifier):
    """Classifies counts of terms by Naive Bayes, keeping a sparse matrix sparse.

    `distribution` is multinomial, gaussian or bernoulli. `calibration` is sigmoid, isotonic or
    None.
    """

    def __init__(self, distribution: str = "multinomial", calibration: str | None = None) -> None:
        self.distribution = distribution
        self.calibration = calibration

    def _learn(self, counts: Any, labels: np.ndarray, groups: np.ndarray) -> Scorer:
        return _choose(_DISTRIBUTIONS, self.distribution)(counts.astype(np.float64), labels)

    def _calibrate(
        self, scorer: Scorer, counts: Any, labels: np.ndarray, groups: np.ndarray, weights: Floats
    ) -> Scorer:
        if self.calibration is None:
            return replace(scorer, bias=scorer.bias + np.log(weights))
        fit = _choose(_CALIBRATIONS, self.calibration)
        scores, truth = self._unseen_scores(counts, labels, groups)
        if not len(truth):
            raise InputError("Each class has one example or one author: too few to calibrate on.")
        curves = [
            fit(odds, truth == k, weights[truth]) for k, odds in enumerate(log_odds(scores).T)
        ]
        return replace(scorer, calibration=curves)


def _choose(choices: dict[str, Any], name: str) -> Any:
    if name not in choices:
        raise InputError(f"{name!r} is unknown. Use one of: {', '.join(choices)}.")
    return choices[name]


def _multinomial(counts: Any, labels: np.ndarray) -> Scorer:
    model = MultinomialNB().fit(counts, labels)
    return Scorer(np.ascontiguousarray(model.feature_log_prob_.T), model.class_log_prior_)


def _bernoulli(counts: Any, labels: np.ndarray) -> Scorer:
    model = BernoulliNB().fit(counts, labels)
    absent = np.log1p(-np.exp(model.feature_log_prob_))
    weights = np.ascontiguousarray((model.feature_log_prob_ - absent).T)
    return Scorer(weights, model.class_log_prior_ + absent.sum(axis=1), binary=True)


def _gaussian(counts: Any, labels: np.ndarray) -> Scorer:
    """Expanding (x - mean)² leaves terms in x and x², which are zero wherever the matrix is."""
    by_class, sizes = indicator(labels), np.bincount(labels)
    sums, squares = (by_class @ counts).toarray().T, (by_class @ counts.power(2)).toarray().T
    overall = squares.sum(axis=1) / len(labels) - (sums.sum(axis=1) / len(labels)) ** 2
    mean = sums / sizes
    variance = (squares / sizes - mean**2).clip(0) + VARIANCE_SMOOTHING * (overall.max() or 1)
    at_zero = -(np.log(2 * np.pi * variance) + mean**2 / variance).sum(axis=0) / 2
    return Scorer(mean / variance, np.log(sizes / len(labels)) + at_zero, squares=-0.5 / variance)


def _sigmoid(odds: Floats, truth: np.ndarray, weights: Floats) -> Sigmoid:
    """Platt's targets stop short of 0 and 1, so that a few examples cannot give certainty."""
    target = np.where(truth, (truth.sum() + 1) / (truth.sum() + 2), 1 / ((~truth).sum() + 2))
    model: Any = LogisticRegression(alpha=1e-6).fit(
        np.tile(odds.clip(-MAX_LOG_ODDS, MAX_LOG_ODDS), 2)[:, None],
        np.repeat([1, 0], len(odds)),
        np.concatenate([target, 1 - target]) * np.tile(weights, 2),
    )
    return Sigmoid(float(model.coef_[0, 0]), float(model.intercept_[0]))


def _isotonic(odds: Floats, truth: np.ndarray, weights: Floats) -> Isotonic:
    model = IsotonicRegression().fit(odds, truth, weights)
    return Isotonic(model.X_thresholds_, model.y_thresholds_)


_DISTRIBUTIONS = {"multinomial": _multinomial, "gaussian": _gaussian, "bernoulli": _bernoulli}
_CALIBRATIONS = {"sigmoid": _sigmoid, "isotonic": _isotonic}
