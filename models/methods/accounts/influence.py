"""How far the shares move without each seed, found by training again without it."""

import numpy as np

from ...primitives.arrays import Floats, normalised
from .lexicon import Writings
from .population import Population
from .preparation import Prepared
from .self_training import SelfTraining
from .settings import Settings

MOST_SEEDS_TRIED = 12  # Those that carry the largest part of their factions.
TRIAL_ACCOUNTS = 1500  # With no keyword, and at most as many again with one.


def moves_without_seeds(prepared: Prepared, seeds: int, settings: Settings) -> Floats:
    """Return seeds by factions. NaN for a seed that was not tried, or that cannot be spared."""
    everyone = prepared.population
    reach, owners = everyone.uses[:seeds].sum(axis=1), everyone.meanings[:seeds, :-1]
    moves = np.zeros(owners.shape)
    moves[reach > 0] = np.nan
    part = normalised(reach[:, None] * owners, axis=0).sum(axis=1)
    largest = np.argsort(-part, kind="stable")[:MOST_SEEDS_TRIED]
    tried = [seed for seed in largest if 0 < part[seed] < 0.999]
    if not tried:
        return moves

    accounts, stands_for = _thinned(everyone)
    population, anchoring = everyone.take(accounts, stands_for), prepared.anchoring[accounts]
    writings = _writings_of(prepared.writings, accounts)

    def shares(trial: Population) -> Floats:
        *_, last = SelfTraining(
            trial, writings, anchoring, prepared.voice.neutral, settings
        ).rounds()
        return normalised(last.chances @ (trial.stands_for * trial.votes * trial.on_topic))

    usual = shares(population)
    for seed in tried:
        moves[seed] = shares(population.without(seed)) - usual
    return moves


def _thinned(population: Population) -> tuple[np.ndarray, Floats]:
    """The first users of each keyword and of none: a fair draw, as a sample is in order of hash."""
    uses, keywords = population.uses, len(population.uses)
    # An account goes by its rarest keyword, so that small seeds keep all their users.
    rarest = ((uses > 0) / (1 + uses.sum(axis=1, keepdims=True))).argmax(axis=0)
    strata = np.where(population.declared, rarest, keywords + (population.on_topic == 0))
    limits = [max(TRIAL_ACCOUNTS // keywords, 10)] * keywords + [TRIAL_ACCOUNTS]
    taken = np.concatenate([np.flatnonzero(strata == s)[:most] for s, most in enumerate(limits)])
    weight = population.stands_for[taken]
    whole, part = np.bincount(strata, population.stands_for), np.bincount(strata[taken], weight)
    return taken, weight * whole[strata[taken]] / part[strata[taken]]


def _writings_of(writings: Writings, accounts: np.ndarray) -> Writings:
    """A term that only one of these accounts uses cannot speak for any other."""
    teaching = writings.teaching[accounts]
    terms = np.flatnonzero(np.bincount(teaching.indices, minlength=len(writings.emphasis)) > 1)
    return Writings(
        emphasis=writings.emphasis[terms],
        full_length=writings.full_length,
        teaching=teaching[:, terms],
        reading=writings.reading[accounts][:, terms],
        posts=writings.posts[accounts],
        fold=writings.fold[accounts],
    )
