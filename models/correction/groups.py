"""From the sum of a group's ballots to its corrected shares. The headline is the group of all."""

from dataclasses import dataclass

import numpy as np
from msgspec import Struct

from ..measures.adjustment import Response, Votes, adjusted
from ..measures.intervals import Estimate
from ..primitives.arrays import Floats, normalised
from ..primitives.columns import Columns, One, PerClass, Rest
from .estimator import interval

# The sample measures all accounts, and so their mix needs no adjusting. A group is adjusted in
# full once it lacks this part of them.
DISTINCT = 0.2


class Correction(Struct, frozen=True):
    """What a coded sample taught. Arrays by class or by share are as in `Inference`."""

    weights: np.ndarray  # See `calibration`.
    tilt: np.ndarray  # By class: the corrected total over the predicted one.
    worth: np.ndarray  # By share.
    seen: np.ndarray  # By class: whether the sample has it.
    allowance: np.ndarray  # By share: added to each margin, for accounts that are not covered.
    everyone: float  # The weight of all accounts.
    sides: Response  # Of the votes between the factions,
    stances: Response  # and of those between backing one and backing none.


@dataclass(frozen=True)
class Ballots(Columns):
    """What an account adds to the sums of its groups. One with a code casts no votes."""

    known: PerClass  # Its code.
    coordinated: One
    aligned: One  # These four are the `Votes` between backing a faction and backing none.
    unaligned: One
    terse: One
    talkative: One
    sides: Rest  # Its `Votes` between the factions or, with no sample, the method's own ballot.

    @classmethod
    def cast(
        cls, known: Floats, coordinated: Floats, chances: Floats, posts: Floats, own: Floats | None
    ) -> Ballots:
        """Make accounts' ballots from their weighted probabilities of the classes."""
        either = Votes.cast(np.column_stack([chances[:, :-1].sum(axis=1), chances[:, -1]]), posts)
        sides = Votes.cast(chances[:, :-1], posts).array() if own is None else own
        return cls(known, coordinated, *either.array().T, sides)  # pyright: ignore

    @property
    def stances(self) -> Votes:
        """The votes between backing a faction and backing none."""
        return Votes(np.column_stack([self.aligned, self.unaligned]), self.terse, self.talkative)


def corrected(correction: Correction, sums: Ballots) -> Estimate:
    """Return groups by shares: each faction's, and then the part that backs none."""
    factions, voters = sums.known.shape[1] - 1, (sums.aligned + sums.unaligned)[:, None].clip(0)
    known = sums.known.clip(0)
    apart = (1 - (known.sum(axis=1, keepdims=True) + voters) / correction.everyone).clip(0, 1)
    sides, sides_worth = _mix(correction.sides, Votes.of(sums.sides, factions), apart)
    stances, stances_worth = _mix(correction.stances, sums.stances, apart)
    mix = np.hstack([sides * stances[:, :1], stances[:, 1:]])
    unknown = normalised(mix * correction.tilt) * voters

    def wholes(totals: Floats) -> Floats:
        aligned = totals[:, :-1].sum(axis=1, keepdims=True)
        return np.hstack([np.repeat(aligned, factions, axis=1), aligned + totals[:, -1:]])

    whole = wholes(known + unknown)
    whole = np.where(whole > 0.01, whole, np.nan)  # Sums kept by subtracting can leave dust.
    share = ((known + unknown) / whole).clip(0, 1)
    worth = np.hstack([np.repeat(sides_worth, factions, axis=1), stances_worth])
    own_error = apart * (wholes(known) + wholes(unknown) ** 2 / worth.clip(1e-3)) / whole**2
    found = interval(share, 1 / (1 / correction.worth + own_error), correction.seen)
    allowance = correction.allowance
    return Estimate(share, (found.low - allowance).clip(0), (found.high + allowance).clip(max=1))


def with_known(estimate: Estimate, unknown: Floats, known: Floats, whole: Floats) -> Estimate:
    """Add accounts whose classes are known, `whole` in all, to an estimate for `unknown` others."""
    size = np.maximum(unknown + whole, 1e-9)[:, None]
    parts = estimate.share, estimate.low, estimate.high
    return Estimate(*(((known + unknown[:, None] * part) / size).clip(0, 1) for part in parts))


def _mix(response: Response, votes: Votes, apart: Floats) -> tuple[Floats, Floats]:
    plain, (own, worth) = normalised(votes.factions.clip(0)), adjusted(response, votes)
    return plain + (apart / DISTINCT).clip(0, 1) * (own - plain), worth
