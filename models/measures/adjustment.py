"""A group's own mix of factions, from probabilities that were made with everyone's mix as prior.

A mean of such probabilities is pulled towards the prior, the more so the less its accounts wrote.
Training measures that pull, and `adjusted` undoes it for a window or a region. This is one step of
Fisher scoring on the group's likelihood, and a form of Forman's adjusted count (2008).
"""

from dataclasses import dataclass

import numpy as np
from msgspec import Struct

from ..primitives.arrays import Floats, normalised
from ..primitives.columns import Columns, One, PerFaction

TALKATIVE = 4  # Posts, at which an account is halfway from writing little to writing much.
# The hint counts as one known account, and as this part of every account, which keeps a change of
# subject from being blown up into a change of sides where words say little.
HINT_PART = 0.02


@dataclass(frozen=True)
class Votes(Columns):
    """What an account adds to the sums of its groups."""

    factions: PerFaction
    terse: One  # Its weight as an account that wrote little,
    talkative: One  # and as one that wrote much.

    @classmethod
    def cast(cls, factions: Floats, posts: Floats) -> Votes:
        """Make accounts' votes from their weighted probabilities and the posts behind those."""
        heard, much = factions.sum(axis=1) * posts.clip(0, 1), posts / (posts + TALKATIVE)
        return cls(factions, heard * (1 - much), heard * much)

    @property
    def activity(self) -> Floats:
        """The two weights, side by side."""
        return np.column_stack([self.terse, self.talkative])


class Response(Struct, frozen=True):
    """How the votes of terse and of talkative accounts answer to the mix of their group."""

    prior: np.ndarray
    lift: np.ndarray  # Two rows: how far the mean vote lies from the prior, in the sample.
    gain: np.ndarray  # Two matrices: how far it moves when the true mix does.


def no_response(prior: Floats) -> Response:
    """Return the response of votes that never differ from the prior."""
    return Response(prior, np.zeros((2, len(prior))), np.zeros((2, len(prior), len(prior))))


def measure_response(votes: Votes, prior: Floats, weight: Floats) -> Response:
    """Measure it on a sample. If probabilities are calibrated, their covariance gives the gain."""
    mass = votes.factions.sum(axis=1)
    news, activity = normalised(votes.factions) - prior, votes.activity.T * weight
    cross = activity @ (votes.activity / np.maximum(mass, 1e-9)[:, None])
    regression = np.linalg.solve(cross + 1e-6 * np.eye(2), activity)
    gain = [(news.T * row) @ (news / prior.clip(1e-6)) for row in regression]
    return Response(prior, regression @ news, np.array(gain))


def adjusted(response: Response, sums: Votes, hint: Floats | float = 0.0) -> tuple[Floats, Floats]:
    """Return each group's mix, and the number of known accounts that its votes are worth.

    `hint` is how far other evidence puts each group from everyone. It decides where votes cannot.
    """
    factions, mass = len(response.prior), sums.factions.sum(axis=1, keepdims=True)
    usual = mass * response.prior + sums.activity @ response.lift
    gain, pull = np.tensordot(sums.activity, response.gain, 1), 1 + HINT_PART * mass
    news = sums.factions - usual + pull * hint
    shift = np.linalg.solve(gain + pull[..., None] * np.eye(factions), news[..., None])[..., 0]
    worth = np.trace(gain, axis1=1, axis2=2)[:, None] / (factions - 1)
    return normalised((normalised(usual) + shift).clip(0)), worth.clip(0, mass.clip(0))
