"""The default model: logistic regression on terms weighted by their Naive Bayes log-ratios."""

from collections.abc import Callable
from typing import Any

import numpy as np
from msgspec.structs import replace
from scipy.optimize import minimize, minimize_scalar
from scipy.sparse import csr_array
from scipy.special import log_softmax

from ..primitives.arrays import Floats, softmax
from .base import CountClassifier, indicator
from .folds import group_labels, number_groups
from .scorer import Scorer, presence

SMOOTHING = 0.3
PIECE_WEIGHT = 0.3
NAIVE_BAYES_WEIGHT = 0.3  # Of plain Naive Bayes in the final score. It helps on unseen authors.
MAX_STEPS = 40
ENOUGH_TO_CALIBRATE = 1500  # Posts, for a single number.


class NbLogistic(CountClassifier):
    """`C` is the inverse of the penalty. `pieces`, terms by parts of words, lets words that are
    spelled alike share evidence."""

    def __init__(self, C: float = 10.0, pieces: Any = None) -> None:
        self.C = C
        self.pieces = pieces

    def _learn(self, counts: Any, labels: np.ndarray, groups: np.ndarray) -> Scorer:
        x = presence(counts)
        pieces = (
            csr_array((x.shape[1], 0), dtype=np.float32) if self.pieces is None else self.pieces
        )
        usage = _usage(x, labels, groups)
        ratios, piece_ratios = _log_ratios(usage), PIECE_WEIGHT * _log_ratios(pieces.T @ usage)
        lengths = (ratios**2).mean(axis=1)
        x.data *= np.repeat(1 / np.sqrt(1 + x @ lengths), np.diff(x.indptr))
        shape, scale = (-1, ratios.shape[1]), np.vstack([ratios, piece_ratios])

        # Pieces are folded into their words' weights, so posts by pieces is never built.
        def weights(theta: Floats) -> Floats:
            scaled = theta.reshape(shape)[:-1] * scale
            return scaled[: len(ratios)] + pieces @ scaled[len(ratios) :]

        def forward(theta: Floats) -> Floats:
            theta = theta.astype(np.float32)
            return x @ weights(theta) + theta.reshape(shape)[-1]

        def backward(errors: Floats) -> Floats:
            sums = x.T @ errors.astype(np.float32)
            return np.append(np.vstack([sums, pieces.T @ sums]) * scale, errors.sum(axis=0))

        theta = _minimise(forward, backward, scale.size + shape[1], labels, self.C)
        mixed = (weights(theta) + NAIVE_BAYES_WEIGHT * ratios).astype(np.float32)
        bias = _all_classes(theta.reshape(shape)[-1:])[0]
        return Scorer(_all_classes(mixed), bias, binary=True, lengths=lengths)

    def _calibrate(
        self, scorer: Scorer, counts: Any, labels: np.ndarray, groups: np.ndarray, weights: Floats
    ) -> Scorer:
        """One temperature for all classes. The penalty keeps it near 1 on a handful of posts."""
        scores, truth = self._unseen_scores(counts, labels, groups, ENOUGH_TO_CALIBRATE)
        best: Any = minimize_scalar(
            lambda t: _log_loss(t * scores, truth) + (t - 1) ** 2,
            bounds=(0.01, 4),
            method="bounded",
        )
        bias = scorer.bias * best.x + np.log(weights)
        return replace(scorer, weights=scorer.weights * float(best.x), bias=bias)


def _usage(x: Any, labels: np.ndarray, groups: np.ndarray) -> Floats:
    """Terms by classes. An author who uses a term n times counts sqrt(n), so habits weigh less."""
    voices = number_groups(groups * (labels.max() + 1) + labels)
    by_voice = indicator(voices) @ x
    np.sqrt(by_voice.data, out=by_voice.data)
    return (indicator(group_labels(voices, labels)) @ by_voice).toarray().T


def _log_ratios(usage: Floats) -> Floats:
    """Each class against the rest; of two classes, the second alone. Zero for an unused term."""
    sizes = usage.sum(axis=0) + 1
    rest, rest_sizes = usage.sum(axis=1, keepdims=True) - usage, sizes.sum() - sizes
    floor = 2 * SMOOTHING / sizes.sum()
    ratios = np.log((usage / sizes + floor) / (rest.clip(0) / rest_sizes + floor))
    return np.ascontiguousarray(ratios[:, 1:] if usage.shape[1] == 2 else ratios, np.float32)


def _all_classes(free: Floats) -> Floats:
    return np.hstack([np.zeros_like(free), free]) if free.shape[1] == 1 else free


def _log_loss(scores: Floats, labels: np.ndarray) -> float:
    return -log_softmax(scores.astype(np.float64), axis=1)[np.arange(len(labels)), labels].sum()


def _minimise(
    forward: Callable[[Floats], Floats],
    backward: Callable[[Floats], Floats],
    size: int,
    labels: np.ndarray,
    C: float,
) -> Floats:
    """Penalised softmax regression by Newton's method, given the design as two products."""
    truth = np.eye(labels.max() + 1)[labels]
    free = slice(1, None) if truth.shape[1] == 2 else slice(None)
    at: dict[str, Any] = {"theta": None}

    def fitted(theta: Floats) -> tuple[Floats, Floats]:
        if not np.array_equal(theta, at["theta"]):
            scores = _all_classes(forward(theta)).astype(np.float64)
            at.update(theta=theta.copy(), scores=scores, p=softmax(scores))
        return at["scores"], at["p"]

    def loss(theta: Floats) -> tuple[float, Floats]:
        scores, p = fitted(theta)
        value = _log_loss(scores, labels) + theta @ theta / (2 * C)
        return float(value), backward((p - truth)[:, free]) + theta / C

    def curvature(theta: Floats, direction: Floats) -> Floats:
        p, change = fitted(theta)[1][:, free], forward(direction)
        return backward(p * (change - (p * change).sum(axis=1, keepdims=True))) + direction / C

    start = np.zeros(size)
    options = {
        "gtol": max(1e-2 * np.linalg.norm(loss(start)[1]), 1e-6),
        "initial_trust_radius": 100,
        "maxiter": MAX_STEPS,
    }
    return minimize(loss, start, jac=True, hessp=curvature, method="trust-ncg", options=options).x
