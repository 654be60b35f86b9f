"""Measures a trained model against the coded sample, which gives its correction."""

import numpy as np

from ..discovery.judged import Judged
from ..measures.adjustment import Votes, measure_response
from ..measures.intervals import Estimate, sampled
from ..measures.validation import Draw, Shares, Validation
from ..primitives.arrays import Floats, normalised
from .agreement import agreement_of
from .calibration import calibrate, calibrated
from .estimator import CENSUS, infer
from .groups import Ballots, Correction, corrected
from .model import chances_of, unaligned_by, verdicts_of, weights_of, with_none
from .scores import confusion_of, reliability_of

# How wrong a share may be among accounts that the sample does not cover. Seeds alone are rarely
# further off on ordinary accounts.
UNCOVERED_ERROR = 0.25


def correct(
    taught: Judged,
    seeds_alone: Judged,
    names: list[str],
    draws: list[Draw],
    accounts: int,
    coverage: float,
    coders: int,
) -> tuple[Correction, Validation]:
    """Return the correction for the `taught` model, whose sample has codes, and the evidence.

    `accounts` counts all accounts, and `coverage` is the part of them that the sample speaks for.
    """
    sample, own = taught.sample, taught.verdicts()
    assert sample.codes is not None
    assert sample.drawn is not None
    codes, drawn, posts = normalised(sample.codes), sample.drawn, np.bincount(sample.account) * 1.0
    coded, weight = codes.sum(axis=1) > 0, weights_of(taught.model, own, posts)[:, None]
    chances = chances_of(taught.model, taught.tallies, own)
    weights, held_out = calibrate(chances[drawn], codes[drawn])
    predictions = calibrated(weights, chances)
    predictions[drawn] = held_out

    votes = predictions * weight * ~coded[:, None]
    ballots = Ballots.cast(codes * weight, 0 * posts, votes, posts, None)
    predicted, known = sample.weight @ votes, sample.weight @ ballots.known
    errors = ((codes - predictions) * weight)[drawn]
    population = accounts - int((coded & ~drawn).sum())
    found = infer(errors, predicted, known, population)
    before = _estimate(seeds_alone)
    bias = np.fmax(np.abs(found.shares - before.share[0]), UNCOVERED_ERROR)
    sides = Votes.of(ballots.sides, len(names))
    correction = Correction(
        weights=weights,
        tilt=(found.unknown + 1e-9) / (predicted + 1e-9),
        worth=found.worth,
        seen=(codes[drawn].sum(axis=0) > 0) | (population <= len(errors)),
        allowance=(1 - coverage) * bias,
        everyone=float(predicted.sum() + known.sum()),
        sides=measure_response(sides, _prior(sides, sample.weight), sample.weight),
        stances=measure_response(
            ballots.stances, _prior(ballots.stances, sample.weight), sample.weight
        ),
    )
    sums = Ballots.of((sample.weight @ ballots.array())[None], len(names))
    validation = Validation(
        draws=draws,
        before=_shares(names, before),
        codes_alone=_shares(names, _codes_alone((codes * weight)[drawn], population)),
        after=_shares(names, corrected(correction, sums)),
        confusion=confusion_of(names, codes[drawn], verdicts_of(own, predictions)[0][drawn]),
        uncalibrated=reliability_of(with_none(chances[drawn]), codes[drawn]),
        calibrated=reliability_of(held_out, codes[drawn]),
        agreement=agreement_of(sample.codes, coders),
    )
    return correction, validation


def _prior(votes: Votes, weight: Floats) -> Floats:
    return normalised(weight @ votes.factions + 1e-9)


def _estimate(judged: Judged) -> Estimate:
    sums = (judged.sample.weight @ judged.verdicts().ballots)[None]
    return judged.model.estimate(sums).beside(unaligned_by(judged.model, sums))


def _codes_alone(codes: Floats, population: int) -> Estimate:
    """Wilson's intervals, corrected for the size of the population."""
    totals = codes.sum(axis=0, keepdims=True)
    wholes = np.append(np.full(codes.shape[1] - 1, totals[0, :-1].sum() or np.nan), totals.sum())
    return sampled(totals / wholes, wholes / max(1 - len(codes) / population, 1 / CENSUS))


def _shares(names: list[str], estimate: Estimate) -> Shares:
    ((*factions, unaligned),) = estimate.published()
    return Shares(dict(zip(names, factions, strict=True)), unaligned)
