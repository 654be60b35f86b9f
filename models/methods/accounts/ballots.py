"""From the sum of a group's ballots to its shares and their intervals."""

from dataclasses import dataclass

import numpy as np

from ...measures.adjustment import Votes, adjusted
from ...measures.intervals import Estimate, Z, sampled
from ...primitives.arrays import normalised, sigmoid
from ...primitives.columns import Columns, One, PerFaction, Rest
from .evidence import Evidence
from .learned import Learned
from .posterior import Posterior

UNALIGNED_ERROR = 0.12  # The standard error of the unaligned part of accounts whose topic is clear.


@dataclass(frozen=True)
class Ballots(Columns):
    """What an account adds to the sums of its groups."""

    votes: One  # 1, or less if it only took part in bursts.
    coordinated: One  # 1 if it took part in one.
    undeclared_on_topic: One
    declared: PerFaction  # Apart from the others, as factions use their seeds at different rates.
    undeclared: Rest  # See `Votes`.


def ballots_of(tallies: Evidence, posterior: Posterior) -> Ballots:
    """Split each account's vote by its probabilities. What is left of it backs nobody."""
    votes, declared = tallies.votes.clip(0, 1), posterior.declared
    undeclared = Votes.cast((posterior.chances * (votes * ~declared)).T, tallies.read.clip(0))
    return Ballots(
        votes=votes,
        coordinated=(tallies.posts - tallies.votes > 0.5) * 1.0,
        undeclared_on_topic=votes * (~declared & posterior.on_topic),
        declared=(posterior.chances * (votes * declared)).T,
        undeclared=undeclared.array(),
    )


def faction_shares(learned: Learned, sums: Ballots) -> Estimate:
    """Return the factions' shares of each group's partisans."""
    votes = Votes.of(sums.undeclared, len(learned.declared_mix))
    known, others = (part.sum(axis=1, keepdims=True) for part in (sums.declared, votes.factions))
    has_seeds = known > 0.01  # Sums kept by adding and subtracting can leave dust.
    hint = (normalised(sums.declared) - learned.declared_mix) * has_seeds
    # Beside words, a few declared accounts are weak evidence of a change.
    mix, worth = adjusted(
        learned.response, votes, hint * (known / (known + 1e-9 + 5 * bool(learned.words)))
    )
    total = np.where(has_seeds | (worth > 0.001), known + others, np.nan)
    share = ((sums.declared + others * mix) / total).clip(0, 1)
    if learned.meaningless:
        return Estimate(share, share * 0, share * 0 + 1)
    size = total**2 / (known + others**2 / (worth + known).clip(1e-9, others.clip(1e-9)))
    odds, reach = np.log((mix + 0.001) / (1.001 - mix)), Z * learned.standard_error
    below, above = (mix - sigmoid(odds - reach)).clip(0), (sigmoid(odds + reach) - mix).clip(0)
    return sampled(share, size.clip(1e-3)).with_margins(
        others / total * below, others / total * above
    )


def unaligned_share(learned: Learned, sums: Ballots) -> Estimate:
    """Return the part of each group that backs no faction, as a single column."""
    votes = np.where((sums.votes > 0.01) & bool(learned.words), sums.votes, np.nan)[:, None]
    factions = sums.declared + Votes.of(sums.undeclared, len(learned.declared_mix)).factions
    share = (1 - factions.sum(axis=1, keepdims=True) / votes).clip(0, 1)
    # What is taken for off topic is surer than who is neutral.
    unsure = np.sqrt((sums.undeclared_on_topic[:, None] / votes).clip(0, 1))
    return sampled(share, votes).widened(UNALIGNED_ERROR * unsure)
