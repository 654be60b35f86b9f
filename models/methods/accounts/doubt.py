"""How sure the mix of the undeclared partisans is, given that other seeds might have been chosen.

A seed with a following of its own misleads the estimators together, and makes them surer as it does
so. Their own variance cannot show that, so the variance between seeds is a floor under it.
"""

from dataclasses import dataclass

import numpy as np

from ...primitives.arrays import Floats
from .estimators import Pooled, log_odds_of
from .population import Population
from .settings import Settings

PRIOR_FREEDOM = 0.1  # What `seed_sd` is worth, in degrees of freedom. A second seed brings one.
LEAST_SLOPE = 0.02  # Of a share against its log-odds. Near 0 or 1, a tiny move must not blow up.


@dataclass(frozen=True)
class Doubt:
    """The parts of the variance of each faction's log-odds."""

    pooled: Pooled
    measured: Floats  # Between seeds, as training without each one shows.
    assumed: Floats  # Between seeds, where that cannot be measured, in units of `seed_sd` squared.

    def standard_error(self, settings: Settings) -> Floats:
        """Return the standard error of each faction's log-odds."""
        between_seeds = self.measured + settings.seed_sd**2 * self.assumed
        variance = np.maximum(settings.pooled_scale**2 * self.pooled.variance, between_seeds)
        return np.sqrt(variance + settings.disagreement_scale**2 * self.pooled.disagreement)


def doubt_of(pooled: Pooled, population: Population, moves: Floats, undeclared: float) -> Doubt:
    """Measure the variance between seeds by a jackknife, and assume it where seeds are too few.

    `moves` is as `moves_without_seeds` gives it. `undeclared` is their part of all partisans.
    """
    mix, parts = pooled.mix, _parts(population)
    concentration = np.square(parts).sum(axis=0)  # One over each faction's effective seeds.
    seeds = parts[: len(moves)]
    jackknife = ((seeds > 0) * (1 - seeds)).T @ np.square(np.nan_to_num(moves))
    slope = (mix * (1 - mix) * undeclared).clip(LEAST_SLOPE)
    # Without a seed that brings most of a faction, what is left is too thin to be a fair test.
    measured = (1 - concentration) @ jackknife / np.square(slope)

    tried = ~np.isnan(moves).any(axis=1) @ seeds
    freedom = (1 / concentration.clip(1e-9) - 1).clip(0) * tried
    assumed = concentration * PRIOR_FREEDOM / (PRIOR_FREEDOM + freedom)
    # The estimator that counts seeds already allows for their differing popularity.
    return Doubt(pooled, measured, np.square(log_odds_of(mix)) @ assumed * pooled.by_words)


def _parts(population: Population) -> Floats:
    """Keywords by factions: the part of the faction's labelled accounts that each one brings."""
    reach = population.uses @ (population.stands_for * population.votes)
    brought = reach[:, None] * (population.meanings[:, :-1] > 0.5)
    others = population.labels @ (population.witnesses * ~population.declared)
    return brought / (brought.sum(axis=0) + others + 1e-9)
