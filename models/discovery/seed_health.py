"""Each seed's reach, its weight in the shares, and whether opponents use it."""

import numpy as np

from ..arrays import distinct
from ..campaign import Campaign
from ..findings import SeedHealth
from ..keywords import keyword_term
from ..methods.base import UNDECIDED, Floats
from ..methods.polarization import wilson_interval
from .judged import Judged

MIN_WITNESSES = 10  # Fewer users with other evidence say too little, and could be singled out.
HIJACKED = 0.25  # The fraction of opponents that a seed must clearly exceed.


def health(
    seed: str, faction: str, reach: float, shift: float | None, opponents: float, witnesses: int
) -> SeedHealth:
    """`opponents` was measured on `witnesses` of the seed's users."""
    if witnesses < MIN_WITNESSES:
        return SeedHealth(seed, faction, round(reach), shift, None, False)
    low, _ = wilson_interval(np.array(opponents), np.array(witnesses))
    return SeedHealth(seed, faction, round(reach), shift, opponents, bool(low > HIJACKED))


def largest_move(moves: Floats) -> float | None:
    move = float(np.abs(moves).max())
    return None if np.isnan(move) else move


def seed_health(campaign: Campaign, judged: Judged, *, with_shifts: bool) -> list[SeedHealth]:
    sample, shares, rows = judged.sample, judged.shares(), judged.sample.bags.rows()
    activity = np.bincount(sample.account)

    def check(seed: str, faction: int) -> SeedHealth:
        term = keyword_term(seed)
        posts = rows[sample.bags.terms == term]
        bags, authors = sample.bags.take(posts), sample.account[posts]
        users = distinct(authors)
        otherwise = judged.plus(bags, authors, -1)
        sides = judged.model.judge(otherwise.tallies[users]).faction
        # Not of the decided alone: under seed rules, those are mostly the users of rival seeds.
        weights = sample.weight[users] * (activity[users] > np.bincount(authors)[users])
        opposed = (sides != faction) & (sides != UNDECIDED)
        opponents = float(weights @ opposed / max(weights.sum(), 1))
        shift = None
        if with_shifts:
            without = otherwise.plus(bags.keep(bags.terms != term), authors)
            shift = largest_move(without.shares() - shares)
        name, reach = campaign.faction_names[faction], float(sample.weight[users].sum())
        return health(seed, name, reach, shift, opponents, int(np.count_nonzero(weights)))

    factions = enumerate(campaign.factions.values())
    return [check(seed, number) for number, faction in factions for seed in faction.seeds]
