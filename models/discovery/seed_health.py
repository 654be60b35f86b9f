"""Each seed's reach, its weight in the shares, and whether opponents use it."""

import numpy as np

from ..campaign.schema import Campaign
from ..features.keywords import keyword_term
from ..measures.verdicts import UNDECIDED
from ..methods.diagnostics import SeedHealth, health, largest_move
from ..primitives.arrays import distinct
from .judged import Judged


def seed_health(campaign: Campaign, judged: Judged, *, with_shifts: bool) -> list[SeedHealth]:
    """Check each seed, by judging its users without the posts that carry it."""
    sample, shares, rows = judged.sample, judged.shares(), judged.sample.term_sets.rows()
    activity = np.bincount(sample.account)

    def check(seed: str, faction: int) -> SeedHealth:
        term = keyword_term(seed)
        posts = rows[sample.term_sets.terms == term]
        term_sets, authors = sample.term_sets.take(posts), sample.account[posts]
        users = distinct(authors)
        otherwise = judged.plus(term_sets, authors, -1)
        sides = judged.model.judge(otherwise.tallies[users]).faction
        # Not of the decided alone: under seed rules, those are mostly the users of rival seeds.
        weights = sample.weight[users] * (activity[users] > np.bincount(authors)[users])
        opposed = (sides != faction) & (sides != UNDECIDED)
        opponents = float(weights @ opposed / max(weights.sum(), 1))
        shift = None
        if with_shifts:
            without = otherwise.plus(term_sets.keep(term_sets.terms != term), authors)
            shift = largest_move(without.shares() - shares)
        name, reach = campaign.faction_names[faction], float(sample.weight[users].sum())
        return health(seed, name, reach, shift, opponents, int(np.count_nonzero(weights)))

    factions = enumerate(campaign.factions.values())
    return [check(seed, number) for number, faction in factions for seed in faction.seeds]
