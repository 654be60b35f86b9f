"""Fits a method's probabilities to the codes, by a small multinomial logistic regression.

A class is a faction or, last, none. Each class gets an offset, the odds between the factions get
one slope, and the odds of none another. With few codes the method's probabilities stay as they are.
"""

import numpy as np

from ..primitives.arrays import Floats, normalised, softmax

DOUBT = 0.04  # Mixed into the probabilities, so that one sure mistake cannot dominate the fit.
OFFSET_PRECISION, SLOPE_PRECISION = 0.3, 4.0  # Of the normal priors.
FOLDS = 10
_MOST_STEPS = 50


def calibrated(weights: Floats, chances: Floats) -> Floats:
    """Return accounts by classes, from the method's probabilities of the factions."""
    logs, sides, none = _features(chances)
    logs = logs + weights[:-2] + weights[-2] * sides + weights[-1] * none
    return softmax(logs)


def calibrate(chances: Floats, codes: Floats) -> tuple[Floats, Floats]:
    """Return the weights, and each account's probabilities under a fit that left its fold out."""
    logs, sides, none = _features(chances)
    offsets = np.broadcast_to(np.eye(codes.shape[1]), (*codes.shape, codes.shape[1]))
    design = np.dstack([offsets, sides, none])
    weights = _fit(logs, design, codes, np.zeros(design.shape[2]))
    held_out, fold = np.empty_like(logs), np.arange(len(codes)) % FOLDS
    for own in (fold == number for number in range(FOLDS)):
        others = _fit(logs[~own], design[~own], codes[~own], weights)
        held_out[own] = softmax(logs[own] + design[own] @ others)
    return weights, held_out


def _features(chances: Floats) -> tuple[Floats, Floats, Floats]:
    """The log-probabilities as they are, and what each of the two slopes multiplies."""
    chances = chances.astype(float)
    aligned = chances.sum(axis=1, keepdims=True).clip(0, 1)
    sides = np.log(normalised(normalised(chances) + DOUBT / chances.shape[1]))
    odds = np.log((1 - aligned + DOUBT / 2) / (aligned + DOUBT / 2))
    centred = sides - sides.mean(axis=1, keepdims=True)
    return np.hstack([sides, odds]), np.hstack([centred, 0 * odds]), np.hstack([0 * sides, odds])


def _fit(logs: Floats, design: Floats, codes: Floats, weights: Floats) -> Floats:
    """Newton's method from these weights. `design` is accounts by classes by weights."""
    prior = np.array([OFFSET_PRECISION] * codes.shape[1] + [SLOPE_PRECISION] * 2)
    rows = design.reshape(-1, len(prior))

    def loss(trial: Floats) -> float:
        surprise = -np.log(softmax(logs + design @ trial) + 1e-300)
        return float((codes * surprise).sum() + prior @ trial**2 / 2)

    for _ in range(_MOST_STEPS):
        chances = softmax(logs + design @ weights)
        means = np.einsum("ac,acw->aw", chances, design)
        curvature = (rows.T * chances.ravel()) @ rows - means.T @ means + np.diag(prior)
        step = np.linalg.solve(curvature, (codes - chances).ravel() @ rows - prior * weights)
        if np.abs(step).max() < 1e-5:
            break
        before = loss(weights)
        while loss(weights + step) > before + 1e-9:
            step /= 2
        weights = weights + step
    return weights
