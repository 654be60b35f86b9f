"""Self-training: learn terms from the accounts' probabilities, then the reverse, and repeat."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..base import Floats
from .corpus import Corpus
from .learned import Priors, Rays
from .rays import first_rays, place, refit
from .tallies import Tallies, normalized

ROUNDS = 5
STEPS = 8
SEED_TRUST = 10  # A seed starts out with this many imagined users, nearly all of its own faction.
SEED_ERROR = 0.02
SLOPE_PENALTY = 20
UNSEEDED_TEACH = 1.0


@dataclass(frozen=True)
class Start:
    """What the seeds say about the accounts of a sample."""

    posts: Floats
    weight: Floats
    uses: Floats  # Seeds by accounts. A seeded account's column sums to 1.
    owners: Floats  # Seeds by factions.

    @property
    def labels(self) -> Floats:
        return self.owners.T @ self.uses


@dataclass(frozen=True)
class Round:
    leans: Floats
    rays: Rays
    priors: Priors
    tallies: Tallies
    likelihood: Floats
    posterior: Floats


def rounds(corpus: Corpus, start: Start) -> Iterator[Round]:
    posterior = start.labels
    priors = Priors(_audience(start, 0 * posterior), np.zeros((2, len(posterior))))
    rays = None
    seeded = start.uses.any(axis=0)
    for _ in range(ROUNDS):
        leans = corpus.learn(posterior * np.where(seeded, 1, UNSEEDED_TEACH))
        tallies = Tallies(
            start.posts, corpus.said.astype(np.float32), corpus.lean_sums(leans), start.labels
        )
        rays = (
            refit(rays, tallies, placement, posterior) if rays else first_rays(tallies, posterior)
        )
        for step in range(STEPS):
            if step:
                rays = refit(rays, tallies, placement, posterior)
            placement = place(rays, tallies)
            likelihood = placement.likelihood
            for _ in range(2):
                tallies = replace(
                    tallies, seeds=(priors.audience.T @ start.uses).astype(np.float32)
                )
                prior = tallies.prior(priors)
                posterior = normalized(prior * likelihood)
                priors = Priors(
                    _audience(start, posterior), _unseeded(priors, tallies, prior, posterior)
                )
        yield Round(leans, rays, priors, tallies, likelihood, posterior)


def _audience(start: Start, posterior: Floats) -> Floats:
    imagined = (1 - SEED_ERROR) * start.owners + SEED_ERROR / start.owners.shape[1]
    return normalized(start.uses @ posterior.T + SEED_TRUST * imagined, axis=1).astype(np.float32)


def _unseeded(priors: Priors, tallies: Tallies, prior: Floats, posterior: Floats) -> Floats:
    """A Newton step. The mix may change with activity: a busy account has had time to use a seed."""
    others = ~tallies.seeded * np.minimum(tallies.said, 1)
    activity = tallies.activity
    mean = activity @ others / (others.sum() + 1e-9)
    design = np.array([others, others * (activity - mean)])
    factions = len(prior)
    curvature = np.array([others, design[1] * (activity - mean)]) @ (prior * (1 - prior)).T
    gradient = design @ (posterior - prior).T
    gradient[0] += 1 - factions * (prior @ others + 1) / (others.sum() + factions)
    gradient[1] -= SLOPE_PENALTY * priors.unseeded[1]
    step = gradient / (curvature * factions / (factions - 1) + [[1], [SLOPE_PENALTY]])
    step = step.clip(-1, 1)
    return priors.unseeded + np.array([step[0] - mean * step[1], step[1]])
