"""From summed ballots to shares and intervals.

A mean of probabilities is pulled towards the mix that the model was trained on, the more so the
less its accounts said. Training measures that pull, and here it is undone, so that a window or a
region shows its own mix. Accounts with and without seeds are counted apart, since factions use
their seeds at different rates.
"""

import numpy as np

from ...measures.intervals import Estimate, Z, wilson_interval
from ...primitives.arrays import Floats
from .learned import Learned, Response
from .tallies import Tallies, normalized

TALKATIVE = 4  # Posts read, at which an account is halfway from saying little to saying much.
VIRAL_VOTES = 4
SEED_PULL = 1.0  # Where the others say too little, they follow the seeded accounts.


def ballots_of(learned: Learned, tallies: Tallies, prior: Floats, posterior: Floats) -> Floats:
    seeded = tallies.seeded
    # Those with nothing to read have no vote, and those with one viral text share a few.
    votes = VIRAL_VOTES * tallies.said if learned.rounds else tallies.posts
    others = votes.clip(0, 1) * ~seeded
    parts = [posterior * seeded, posterior * others, prior * others, _voice(tallies) * ~seeded]
    return np.vstack(parts, dtype=float).T


def measure_response(
    tallies: Tallies, prior: Floats, posterior: Floats, weight: Floats
) -> Response:
    """If probabilities are calibrated, their covariance tells how they answer to the truth."""
    seeded = tallies.seeded
    sure = posterior[:, seeded].astype(float)
    totals = sure @ weight[seeded]
    confusion = ((sure * weight[seeded]) @ sure.T + np.eye(len(sure))) / (totals + 1)
    news = (posterior - prior)[:, ~seeded]
    voice = _voice(tallies)[:, ~seeded].astype(float)
    regression = np.linalg.solve(voice @ voice.T + 0.01 * np.eye(2), voice)
    unseeded = [(news * row) @ (news / prior[:, ~seeded].clip(1e-6)).T for row in regression]
    return Response(normalized(totals + 1e-9), confusion, np.array(unseeded))


def estimate_shares(learned: Learned, ballots: Floats) -> Estimate:
    response = learned.response
    factions = len(response.seeded_mix)
    seeded_sum, others_sum, prior_sum, voice = np.split(ballots, factions * np.arange(1, 4), axis=1)
    seeded, others = (part.sum(axis=1, keepdims=True) for part in (seeded_sum, others_sum))
    has_seeds = seeded > 0.01  # Sums kept by adding and subtracting can leave dust.

    seen = (normalized(seeded_sum, axis=1) - response.seeded_mix) * has_seeds
    seeded_shift = seen @ np.linalg.pinv(response.seeded).T
    seeded_mix = _proper(response.seeded_mix + seeded_shift)

    gain = np.tensordot(voice, response.unseeded, 1)
    news = others_sum - prior_sum + SEED_PULL * seeded_shift
    shift = np.linalg.solve(gain + SEED_PULL * np.eye(factions), news[..., None])[..., 0]
    others_mix = _proper(normalized(prior_sum, axis=1) + shift)

    # As many accounts as, if known for certain, would say as much as the others' words do.
    heard = np.trace(gain, axis1=1, axis2=2)[:, None].clip(0) / (factions - 1)
    known = has_seeds | (voice.sum(axis=1, keepdims=True) > 0.001)
    with np.errstate(invalid="ignore", divide="ignore"):
        total = np.where(known, seeded + others, np.nan)
        share = (seeded * seeded_mix + others * others_mix) / total
        size = total**2 / (seeded + others**2 / np.maximum(heard, np.minimum(seeded, SEED_PULL)))
        size = size if learned.rounds else seeded
        low, high = wilson_interval(share, np.maximum(size, 1e-3))
        doubt = Z * (seeded * learned.doubt[0] + others * learned.doubt[1]) / total
    return Estimate(
        share,
        (share - np.hypot(share - low, doubt)).clip(0, 1),
        (share + np.hypot(high - share, doubt)).clip(0, 1),
    )


def _voice(tallies: Tallies) -> Floats:
    """Two weights for each account: as one that said little, and as one that said much."""
    said = tallies.said.clip(0)
    much = said / (said + TALKATIVE)
    return np.array([1 - much, much]) * np.minimum(said, 1)


def _proper(mix: Floats) -> Floats:
    return normalized(mix.clip(0), axis=1)
