"""How far the shares move without each seed, found by training again without it."""

import numpy as np

from ...primitives.arrays import Floats
from .corpus import Corpus
from .drift import checked_cycle
from .start import Start
from .tallies import normalized

MAX_SEEDS_TRIED = 12  # Those that carry the largest part of their factions.
TRIAL_ACCOUNTS = 3000  # With no seed, and at most as many again with one.


def moves_without_seeds(corpus: Corpus, start: Start) -> Floats:
    """Seeds by factions. NaN for a seed that was not tried, or that its faction cannot spare."""
    reach = start.uses.sum(axis=1)
    moves = np.zeros(start.owners.shape)
    moves[reach > 0] = np.nan
    rows, weight = _thinned(start)
    corpus, start = corpus.of_accounts(rows), start.of_accounts(rows, weight)
    part = normalized(reach[:, None] * start.owners).sum(axis=1)
    largest = np.argsort(-part, kind="stable")[:MAX_SEEDS_TRIED]
    trials = {seed: start.without(seed) for seed in largest if reach[seed]}
    trials = {seed: trial for seed, trial in trials.items() if trial.heard(corpus.said).all()}
    if trials:
        shares = _shares(corpus, start)
        for seed, trial in trials.items():
            moves[seed] = _shares(corpus, trial) - shares
    return moves


def _thinned(start: Start) -> tuple[np.ndarray, Floats]:
    """The first users of each seed and of none: a fair draw, as a sample is in order of hash."""
    seeds = len(start.uses)
    # An account goes by its rarest seed, so that small seeds keep all their users.
    rarest = ((start.uses > 0) / (1 + start.uses.sum(axis=1, keepdims=True))).argmax(axis=0)
    strata = np.where(start.seeded, rarest, seeds)
    limits = [max(TRIAL_ACCOUNTS // seeds, 10)] * seeds + [TRIAL_ACCOUNTS]
    rows = np.concatenate([np.flatnonzero(strata == s)[:most] for s, most in enumerate(limits)])
    weight = start.weight[rows]
    whole, part = np.bincount(strata, start.weight), np.bincount(strata[rows], weight)
    return rows, (weight * whole[strata[rows]] / part[strata[rows]]).astype(np.float32)


def _shares(corpus: Corpus, start: Start) -> Floats:
    final = checked_cycle(corpus, start).final
    return normalized((final.posterior if final else start.labels) @ start.weight)
