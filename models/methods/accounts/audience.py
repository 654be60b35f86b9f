"""Who really uses each declaring keyword. A hijacked or ambiguous seed comes to count for less."""

import numpy as np

from ...primitives.arrays import Floats, normalised
from .population import Population
from .settings import Settings

LEAST_PURITY = 0.05


def expected_audience(meanings: Floats, everyone: Floats, settings: Settings) -> Floats:
    """Return keywords by classes: each one's meaning, with some users drawn from everyone.

    The last keyword marks the accounts that the campaign lists as neutral, which is never in doubt.
    """
    errors = np.append(np.full(len(meanings) - 1, settings.seed_error), 0)[:, None]
    return (1 - errors) * meanings + errors * everyone


def fitted_audience(
    expected: Floats, population: Population, likelihood: Floats, settings: Settings
) -> Floats:
    """Fit by EM how each keyword's users divide between the factions, as their other posts show.

    `likelihood` is factions by accounts.
    """
    declared, audience = population.declared, expected.copy()
    uses, likelihood = population.uses[:, declared], likelihood[:, declared]
    imagined = settings.seed_trust * normalised(expected[:, :-1])
    for _ in range(settings.em_steps):
        chances = normalised(audience[:, :-1].T @ uses * likelihood, axis=0)
        counts = (uses * population.votes[declared]) @ chances.T
        audience[:, :-1] = normalised(counts + imagined) * (1 - expected[:, -1:])
    return audience


def purity_of(audience: Floats, population: Population, mix: Floats) -> Floats:
    """Return how far each account's label can be trusted: 1 if only one faction uses its seeds.

    It is near 0 if the seeds' users are no likelier than anyone else to back that faction.
    """
    meanings = population.meanings[:, :-1]
    own, usual = (normalised(audience[:, :-1]) * meanings).sum(axis=1), meanings @ mix
    purity = ((own - usual) / (1 - usual).clip(1e-6)).clip(LEAST_PURITY, 1)
    by_seeds = population.declared & ~population.coded
    return np.where(by_seeds, purity @ population.uses, 1).astype(np.float32)
