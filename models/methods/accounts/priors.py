"""Fits what is known of an account before its words are read."""

import numpy as np

from ...primitives.arrays import Floats
from .learned import Priors
from .start import Start
from .tallies import Tallies, normalized

SEED_TRUST = 20  # A seed starts out with this many imagined users, nearly all of its own faction.
SEED_ERROR = 0.02
SLOPE_PENALTY = 50
# Imagined accounts, spread evenly, as a fraction of the real ones. A faction that is briefly
# thought tiny would otherwise lose its teachers, and never recover.
EVEN_PULL = 0.02


def first_priors(start: Start) -> Priors:
    return Priors(_audience(start, 0 * start.labels), np.zeros((2, len(start.labels)), np.float32))


def refit_priors(priors: Priors, start: Start, tallies: Tallies, likelihood: Floats) -> Priors:
    prior = tallies.prior(priors)
    posterior = normalized(prior * likelihood)
    return Priors(_audience(start, posterior), _unseeded(priors, start, tallies, prior, posterior))


def _audience(start: Start, posterior: Floats) -> Floats:
    """A hijacked seed comes to count for less, as its users' other posts give them away."""
    imagined = (1 - SEED_ERROR) * start.owners + SEED_ERROR / start.owners.shape[1]
    return normalized(start.uses @ posterior.T + SEED_TRUST * imagined, axis=1)


def _unseeded(
    priors: Priors, start: Start, tallies: Tallies, prior: Floats, posterior: Floats
) -> Floats:
    """One step uphill. The mix may vary with activity: a busy account had time to use a seed."""
    heard = ~start.seeded * np.minimum(tallies.said, 1)
    weight = heard * start.weight
    weight *= heard.sum() / (weight.sum() + 1e-9)
    count = weight.sum()
    mean = tallies.activity @ weight / (count + 1e-9)
    activity = tallies.activity - mean
    imagined = 1 + EVEN_PULL * count / len(prior)
    expected = prior @ weight + imagined * len(prior) * _mix(priors, mean)
    level = np.log((posterior @ weight + imagined) / expected)
    gradient = (posterior - prior) @ (weight * activity) - SLOPE_PENALTY * priors.unseeded[1]
    slope = gradient / (prior @ (weight * activity**2) + SLOPE_PENALTY)
    odds = priors.unseeded + np.array([level - mean * slope, slope])
    return (odds - odds.mean(axis=1, keepdims=True)).astype(np.float32)


def _mix(priors: Priors, activity: float) -> Floats:
    return normalized(np.exp(np.array([1, activity]) @ priors.unseeded))
