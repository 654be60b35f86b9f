"""Shares from a random sample's codes and a model's predictions, whatever the model's bias.

A class's total is the sum of the predictions, plus their mean error on the sample for each account
outside it: the difference estimator of survey sampling, or prediction-powered inference
(Angelopoulos and others 2023). A share is a ratio of such totals.
"""

from dataclasses import dataclass

import numpy as np

from ..measures.intervals import Estimate, sampled
from ..primitives.arrays import Floats, normalised

# A soft floor under the squared errors, with and without the model. A sample that shows no mistake
# then still allows for about three, and a faction too rare to appear gets the codes' own interval.
UNSEEN_ERRORS = 3.0
CENSUS = 1e12  # What a sample of every account is worth.


@dataclass(frozen=True)
class Inference:
    """What a sample says of all accounts."""

    unknown: Floats  # For each class: its total among the accounts that have no code.
    shares: Floats  # Each faction's of those that back one, and then none's of all.
    worth: Floats  # For each share: the size of a plain random sample that would be as precise.


def infer(errors: Floats, predicted: Floats, known: Floats, population: float) -> Inference:
    """Correct the predictions by their errors on the sample.

    `errors` is the sample's accounts by classes: codes less predictions that never saw them.
    `predicted` and `known` are the classes' totals without and with a code. `population` counts
    the accounts that could have been drawn.
    """
    size = len(errors)
    outside = max(population - size, 0)
    unknown = normalised((predicted + outside * errors.mean(axis=0)).clip(0)) * predicted.sum()
    totals = known + unknown
    wholes = np.append(np.full(len(totals) - 1, totals[:-1].sum()), totals.sum())
    shares = totals / wholes.clip(1e-9)
    # A ratio's error, to first order. Errors sum to 0 over the classes, so none's is its own.
    linear = errors + np.outer(errors[:, -1], np.append(shares[:-1], 0))
    squares = linear.var(axis=0, ddof=1) * size
    plain = size * wholes / (size + outside)
    without_model = plain * shares * (1 - shares)
    effect = np.hypot(squares, UNSEEN_ERRORS) / np.hypot(without_model, UNSEEN_ERRORS)
    worth = plain / np.maximum(effect * outside / (size + outside), 1 / CENSUS)
    return Inference(unknown, shares, worth.clip(1e-3))


def interval(shares: Floats, worth: Floats, seen: np.ndarray) -> Estimate:
    """Return Wilson's intervals. `seen` tells which classes have a code: another may be empty."""
    found, rivals = sampled(shares, worth), np.append(seen[:-1].sum() - seen[:-1], seen[:-1].sum())
    return Estimate(shares, found.low * seen, np.maximum(found.high, rivals == 0))
