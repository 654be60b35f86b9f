"""The mix of factions among undeclared partisans: three estimators, and their pooled answer.

Seeds alone cannot identify the mix, and each estimator rests on an assumption of its own. They are
pooled by precision, and their disagreement widens the interval.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...primitives.arrays import Floats, normalised, softmax
from .settings import Settings

HALF_RANKED = 0.8  # The separation at which ranks show half of the true difference in shares.
SMALLEST_RANKED = 0.03  # Ranks cannot tell a smaller faction from one of this size.


@dataclass(frozen=True)
class Opinion:
    """One estimator's logarithms of the shares, up to a constant, and their variances."""

    logs: Floats
    variance: Floats


@dataclass(frozen=True)
class Pooled:
    """The pooled mix, and how sure each faction's log-odds are."""

    mix: Floats
    variance: Floats  # If the estimators' own variances are right.
    disagreement: Floats  # The variance between the estimators.
    by_words: Floats  # The part of the answer that rests on words, and not on counting seeds.


def pooled_mix(
    scores: Floats,
    anchors: Floats,
    labelled: Floats,
    partisans: Floats,
    mixture_mix: Floats,
    settings: Settings,
) -> Pooled:
    """Ask the three estimators, and pool their opinions.

    `scores` and `anchors` are factions by accounts, `labelled` counts each faction's labelled
    accounts, and `partisans` is each account's weight among those whose mix is wanted.
    """
    separation = separation_of(scores, anchors)
    opinions = [
        by_seeds(labelled, settings),
        by_ranks(scores, anchors, partisans, separation, settings),
        by_mixture(mixture_mix, anchors, separation, settings),
    ]
    answer = pooled(opinions)
    return replace(answer, mix=normalised(answer.mix * (labelled > 0)))


def anchor_accuracy(scores: Floats, anchors: Floats) -> float | None:
    """Return the part of the anchors that score highest for their own faction, factions alike."""
    sizes = anchors.sum(axis=1)
    tested = sizes > 0
    if tested.sum() < 2:
        return None
    middle = (anchors[tested] @ scores.T / sizes[tested, None]).mean(axis=0)
    said = (scores - middle[:, None]).argmax(axis=0) == np.arange(len(sizes))[:, None]
    return float(((anchors * said).sum(axis=1)[tested] / sizes[tested]).mean())


def separation_of(scores: Floats, anchors: Floats) -> Floats:
    """Return how far each faction's anchors lie from the others', less one standard error.

    `scores` is factions by accounts, in standard deviations. The result is never quite zero.
    """
    factions, sizes = len(anchors), anchors.sum(axis=1)
    means = anchors @ scores.T / (sizes[:, None] + 1)
    own = np.diag(means)
    # For each pair: the distance between their anchors along the line from one to the other.
    apart = (own[:, None] - means + own - means.T) / np.sqrt(2)
    error = np.sqrt(np.add.outer(1 / (sizes + 0.5), 1 / (sizes + 0.5)))
    rivals = normalised((1 - np.eye(factions)) * np.sqrt(sizes + 1e-9))
    return ((apart - error).clip(0) * rivals).sum(axis=1) + 0.02


def by_seeds(labelled: Floats, settings: Settings) -> Opinion:
    """Assume that all factions use their seeds at about the same rate."""
    return Opinion(settings.seed_power * np.log(labelled + 0.5), 1 + 1 / (labelled + 0.5))


def by_ranks(
    scores: Floats, anchors: Floats, weight: Floats, separation: Floats, settings: Settings
) -> Opinion:
    """Assume that the accounts which score highest for a faction all belong to it.

    The smaller a faction, the more its anchors crowd into the top ranks (Elkan and Noto 2008).
    """
    power, logs, variances = settings.rank_power, [], []
    for faction, members in enumerate(anchors):
        margin = scores[faction] - np.delete(scores, faction, axis=0).max(axis=0)
        values, tie = np.unique(margin, return_inverse=True)
        sizes = np.bincount(tie, weight, len(values))
        ranks = ((np.cumsum(sizes) - sizes / 2) / (sizes.sum() + 1e-9))[tie]
        crowding, count = (power + 1) * ranks**power, members.sum() + 1
        mean = (members @ crowding + 1) / count
        logs.append(_log_share(mean, power))
        variances.append((members @ (crowding - mean) ** 2 + power) / (count * mean) ** 2)
    shown = separation**2 / (separation**2 + HALF_RANKED**2)
    centred = np.array(logs) - np.average(logs, weights=shown)
    return Opinion(centred / shown, settings.rank_sd**2 + np.array(variances) / shown**2)


def _log_share(crowding: float, power: float) -> float:
    """The share of a faction that holds just the top ranks, if its anchors crowd this much.

    The reciprocal of the crowding is near that only for a large faction.
    """
    shares = np.geomspace(1, SMALLEST_RANKED, 100)
    expected = (1 - (1 - shares) ** (power + 1)) / shares
    return float(np.interp(crowding, expected, np.log(shares)) - np.log(min(crowding, 1)))


def by_mixture(mix: Floats, anchors: Floats, separation: Floats, settings: Settings) -> Opinion:
    """Assume that the mixture has the right shape, which is safe only if factions lie far apart."""
    variance = settings.mixture_sd**2 / separation**4 + 2 / (anchors.sum(axis=1) + 0.5)
    return Opinion(np.log(mix.clip(1e-6)), variance)


def log_odds_of(mix: Floats) -> Floats:
    """Return the matrix that turns small changes in the shares' logarithms into their log-odds'."""
    return np.eye(len(mix)) - normalised((1 - np.eye(len(mix))) * mix)


def pooled(opinions: list[Opinion]) -> Pooled:
    """Pool by generalised least squares, with a free constant for each. The first counts seeds."""
    weights = [1 / opinion.variance for opinion in opinions]
    precisions = [np.diag(weight) - np.outer(weight, weight) / weight.sum() for weight in weights]
    covariance = np.linalg.pinv(np.sum(precisions, axis=0), 1e-10, hermitian=True)
    logs = covariance @ np.sum([p @ o.logs for p, o in zip(precisions, opinions, strict=True)], 0)
    mix = softmax(logs)
    odds = log_odds_of(mix)
    variance = np.diag(odds @ covariance @ odds.T)
    gaps = np.array([odds @ (opinion.logs - logs) for opinion in opinions])
    say = normalised(np.array([1 / (odds**2 @ opinion.variance) for opinion in opinions]), axis=0)
    return Pooled(mix, variance, (say * gaps**2).sum(axis=0), 1 - say[0])
