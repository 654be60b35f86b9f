"""Any method's model, with coded accounts pinned and the shares corrected by a coded sample."""

from dataclasses import dataclass, replace

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ..discovery.explain import Graded
from ..measures.intervals import Estimate
from ..measures.validation import Basis, Validation
from ..measures.verdicts import UNDECIDED, PostVerdicts, Verdicts
from ..methods.base import Discerning, Model
from ..primitives.arrays import Floats, Indices, normalised
from ..primitives.columns import Columns, One, PerClass, Rest
from ..text.term_sets import TermSets
from .calibration import calibrated
from .groups import Ballots, Correction, corrected, with_known


class Coding(Struct, frozen=True):
    """What the codes add to a model version. It holds nothing about any one account."""

    basis: Basis
    correction: Correction | None = None  # None without a coded sample, as is the validation.
    validation: Validation | None = None


@dataclass(frozen=True)
class Evidence(Columns):
    """A post's evidence, or an account's tally."""

    own: Rest  # The method's.
    posts: One
    code: PerClass  # The author's, shared out where coders disagree.


class CodedModel:
    """Wraps a method's model. `Model`, `Discerning` and `Graded` describe each step."""

    def __init__(self, method: Model, factions: int, coding: Coding) -> None:
        self.method, self.coding = method, coding
        self._factions, self._correction = factions, coding.correction

    def score(
        self, term_sets: TermSets, account_hash: NDArray[np.uint16], codes: Floats | None = None
    ) -> Floats:
        """Return each post's `Evidence`. `codes` has its author's, as in `Sample`."""
        codes = np.zeros((len(term_sets), self._factions + 1)) if codes is None else codes
        own = self.method.score(term_sets, account_hash)
        return Evidence(own, np.ones(len(own)), normalised(codes)).array()

    def judge(self, tallies: Floats) -> Verdicts:
        """Return each account's verdict, which is its code if it has one."""
        accounts = Evidence.of(tallies, self._factions)
        own, code = self.method.judge(accounts.own), _code(accounts)
        coded, chances = code.sum(axis=1) > 0, self._chances(accounts.own, own)
        faction, confidence = own.faction, own.confidence
        if self._correction:
            faction, confidence = verdicts_of(own, chances)
        backed = code[:, :-1].max(axis=1)
        pinned = np.where(backed > 0.5, code[:, :-1].argmax(axis=1), UNDECIDED)
        faction, confidence = np.where(coded, pinned, faction), np.where(coded, backed, confidence)
        posts, coordinated = own.posts, np.zeros(len(code))
        if isinstance(self.method, Discerning):
            posts = (faction[:, None] == np.arange(self._factions)) * accounts.posts[:, None]
            coordinated = self.method.coordinated(own.ballots)
        weight = weights_of(self.method, own, accounts.posts)[:, None]
        votes, uncoded = chances * weight * ~coded[:, None], own.ballots * ~coded[:, None]
        ballots = Ballots.cast(
            code * weight, coordinated, votes, accounts.posts, None if self._correction else uncoded
        )
        return Verdicts(faction, confidence, posts, ballots.array())

    def judge_posts(self, evidence: Floats, tallies: Floats) -> PostVerdicts:
        """Judge posts as the method does: each by itself, or all by their author."""
        posts, accounts = (Evidence.of(rows, self._factions) for rows in (evidence, tallies))
        own = self.method.judge_posts(posts.own, accounts.own)
        if not isinstance(self.method, Discerning):
            return own
        authors = self.judge(tallies)
        return replace(own, faction=authors.faction, confidence=authors.confidence)

    def coded(self, tallies: Floats) -> NDArray[np.bool_]:
        """Tell which accounts have a code."""
        return _code(Evidence.of(tallies, self._factions)).sum(axis=1) > 0

    def probabilities(self, tallies: Floats) -> Floats:
        """Return accounts by factions. What a row lacks of 1 is the probability of none."""
        accounts = Evidence.of(tallies, self._factions)
        code, chances = _code(accounts), self._chances(accounts.own)
        return np.where(code.any(axis=1, keepdims=True), code, chances)[:, :-1]

    def estimate(self, ballots: Floats) -> Estimate:
        """Return the factions' shares in each group."""
        sums = Ballots.of(ballots, self._factions)
        if self._correction:
            return corrected(self._correction, sums).take(slice(-1))
        known = sums.known[:, :-1]
        return with_known(self.method.estimate(sums.sides), sums.aligned, known, known.sum(axis=1))

    def unaligned(self, ballots: Floats) -> Estimate:
        """Return the part of each group that backs no faction. It is NaN if nothing can tell."""
        sums = Ballots.of(ballots, self._factions)
        if self._correction:
            return corrected(self._correction, sums).take(slice(-1, None))
        own, others = unaligned_by(self.method, sums.sides), sums.aligned + sums.unaligned
        return with_known(own, others, sums.known[:, -1:], sums.known.sum(axis=1))

    def coordinated(self, ballots: Floats) -> Floats:
        """Return how many accounts of each group took part in a burst, if the method looks."""
        return Ballots.of(ballots, self._factions).coordinated

    def votes(self, ballots: Floats) -> Floats:
        """Return how much each group counts."""
        sums = Ballots.of(ballots, self._factions)
        return sums.known.sum(axis=-1) + sums.aligned + sums.unaligned

    def _chances(self, tallies: Floats, verdicts: Verdicts | None = None) -> Floats:
        chances = chances_of(self.method, tallies, verdicts)
        if self._correction:
            return calibrated(self._correction.weights, chances)
        return with_none(chances)


def method_in(model: Model) -> Model:
    """Return the method's own model, without what codes add to it."""
    return model.method if isinstance(model, CodedModel) else model


def own_columns(model: Model, evidence: Floats, factions: int) -> Floats:
    """View the part of a model's evidence or tallies that is the method's own."""
    return Evidence.of(evidence, factions).own if isinstance(model, CodedModel) else evidence


def basis_of(model: Model) -> Basis:
    """Return what a model's figures rest on."""
    return model.coding.basis if isinstance(model, CodedModel) else Basis()


def chances_of(method: Model, tallies: Floats, verdicts: Verdicts | None = None) -> Floats:
    """Return accounts by factions. A method with no probabilities lends its confidence."""
    if isinstance(method, Graded):
        return method.probabilities(tallies)
    verdicts = verdicts or method.judge(tallies)
    chosen = verdicts.faction[:, None] == np.arange(verdicts.posts.shape[1])
    return chosen * verdicts.confidence[:, None].clip(0, 1)


def with_none(chances: Floats) -> Floats:
    """Add the column of none to the factions' probabilities."""
    return np.column_stack([chances, (1 - chances.sum(axis=1)).clip(0)])


def weights_of(method: Model, verdicts: Verdicts, posts: Floats) -> Floats:
    """Return how much each account counts: 1, unless the method discounts copied text."""
    return method.votes(verdicts.ballots) if isinstance(method, Discerning) else (posts > 0.5) * 1.0


def verdicts_of(own: Verdicts, chances: Floats) -> tuple[Indices, Floats]:
    """Return factions and confidences. A verdict stands only if it is likelier right than wrong."""
    backed = chances[np.arange(len(chances)), own.faction]
    stands = (own.faction != UNDECIDED) & (backed > 0.5)
    likeliest = chances[:, :-1].max(axis=1) * (own.confidence > 0)
    return np.where(stands, own.faction, UNDECIDED), likeliest


def unaligned_by(method: Model, ballots: Floats) -> Estimate:
    """Return the method's own unaligned part of each group, which is NaN if it has none."""
    if isinstance(method, Discerning):
        return method.unaligned(ballots)
    return Estimate(*np.full((3, len(ballots), 1), np.nan))


def _code(accounts: Evidence) -> Floats:
    return normalised(accounts.code * (accounts.code > 1e-3))
