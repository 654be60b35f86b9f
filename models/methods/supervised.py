"""Runs a model saved by `train`. Only the mix of factions is learned from the posts held."""

from dataclasses import dataclass

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ..campaign.schema import Campaign
from ..features.featurizer import ExtraTerms
from ..measures.adjustment import Response, Votes, adjusted, measure_response, no_response
from ..measures.intervals import Estimate, sampled
from ..measures.verdicts import PostVerdicts, Verdicts
from ..primitives.arrays import Floats, normalised, softmax
from ..primitives.columns import Columns, One, PerFaction
from ..primitives.errors import InputError
from ..supervised.ngrams import RECIPE, Ngrams
from ..supervised.saved import Predictor, SavedModel, load_model, verdicts
from ..text.term_sets import TermSets
from ..text.tokens import fold
from .diagnostics import Diagnostics
from .sample import Sample

REVISION = 2
MAX_EM_STEPS = 500
HINT_ROUNDS = 3  # Few, so that a model that knows next to nothing cannot blow noise up.
MODEL_ERROR = 0.05  # A share's standard error where accounts say nothing; 0 where all are certain.


class Learned(Struct):
    """The saved model, and how its probabilities answer to the mix of the accounts held."""

    model: SavedModel
    mix: np.ndarray  # The estimated part of the accounts in each of the model's classes.
    response: Response


@dataclass(frozen=True)
class Evidence(Columns):
    """What the saved model finds in a post."""

    log_likelihoods: PerFaction  # In the order of the model's classes.
    known: One  # 1 if the post has a term that the model knows.
    label: PerFaction  # One-hot.

    @property
    def for_predictor(self) -> Floats:
        """The columns that the predictor sums."""
        return np.column_stack([self.log_likelihoods, self.known])


class Supervised:
    """Applies a saved model. `Model` describes each step."""

    def __init__(self, campaign: Campaign, learned: Learned | None) -> None:
        self._count = len(campaign.factions)
        self._predictor = learned and Predictor(learned.model)
        self._order = _order(campaign, learned.model) if learned else np.arange(self._count)
        self._mix = learned and learned.mix
        even = np.full(self._count, 1 / self._count)
        self._response = learned.response if learned else no_response(even)

    def score(self, term_sets: TermSets, account_hash: NDArray[np.uint16]) -> Floats:
        """Return each post's `Evidence`."""
        if not self._predictor:
            return np.zeros((len(term_sets), 2 * self._count + 1))
        probabilities, known = self._predictor.predict(term_sets)
        labels = verdicts(probabilities, known)[:, None] == self._order
        return np.hstack([self._predictor.evidence(probabilities, known), labels])

    def probabilities(self, tallies: Floats) -> Floats:
        """Return accounts by factions, as the saved model gives them."""
        return self._posterior(tallies, None)

    def judge(self, tallies: Floats) -> Verdicts:
        """Give the saved model's own verdicts. Ballots allow for the mix, which it never saw."""
        accounts, own = Evidence.of(tallies, self._count), self.probabilities(tallies)
        known = accounts.known > 0.5
        votes = Votes.cast(self._posterior(tallies, self._mix) * known[:, None], accounts.known)
        return Verdicts(
            verdicts(own, known), own.max(axis=1) * known, accounts.label, votes.array()
        )

    def judge_posts(self, evidence: Floats, tallies: Floats) -> PostVerdicts:
        """Judge each post by itself."""
        posts = Evidence.of(evidence, self._count)
        known = posts.known > 0.5
        confidence = self.probabilities(evidence).max(axis=1) * known
        return PostVerdicts(verdicts(posts.label, known), confidence, np.zeros(len(known), np.intp))

    def estimate(self, ballots: Floats) -> Estimate:
        """Give each group its own mix. An account narrows the interval as far as it is certain."""
        sums = Votes.of(ballots, self._count)
        response, accounts = self._response, sums.factions.sum(axis=1, keepdims=True)
        usual = normalised(accounts * response.prior + sums.activity @ response.lift)
        mix, worth = adjusted(response, sums)
        # With no hint, a group is drawn towards everyone. Its own estimate is the only one here.
        for _ in range(HINT_ROUNDS):
            mix, _ = adjusted(response, sums, mix - usual)
        accounts = np.where(accounts > 0.5, accounts, np.nan)
        unsure = 1 - worth / accounts
        return sampled(mix + 0 * accounts, worth.clip(1e-3)).widened(MODEL_ERROR * unsure)

    def _posterior(self, tallies: Floats, prior: Floats | None) -> Floats:
        if not self._predictor:
            return np.full((len(tallies), self._count), 1 / self._count)
        sums = Evidence.of(tallies, self._count).for_predictor
        return self._predictor.posterior(sums, prior)[:, self._order]


def extra_terms(campaign: Campaign) -> tuple[str, ExtraTerms]:
    """Name and return the word pairs that a saved model reads."""
    return RECIPE, Ngrams()


def train(campaign: Campaign, sample: Sample) -> tuple[Learned, Diagnostics]:
    """Estimate the mix of the accounts, and measure how far their probabilities follow it."""
    predictor = Predictor(campaign_model(campaign))
    tallies = sample.tallies(predictor.evidence(*predictor.predict(sample.term_sets)))
    even = predictor.posterior(tallies, np.ones(len(campaign.factions)))
    mix = _mix(np.log(even.clip(1e-300)), sample.weight * (tallies[:, -1] > 0))
    order, known = _order(campaign, predictor.model), tallies[:, -1]
    votes = Votes.cast(predictor.posterior(tallies, mix)[:, order] * (known > 0)[:, None], known)
    response = measure_response(votes, mix[order], sample.weight)
    return Learned(predictor.model, mix, response), Diagnostics()


def build(campaign: Campaign, learned: Learned | None) -> Supervised:
    """Return the model that workers apply."""
    return Supervised(campaign, learned)


def starting_labels(campaign: Campaign, term_sets: TermSets) -> Floats:
    """The saved model's probabilities, posts by factions. `term_sets` must have `extra_terms`."""
    model = campaign_model(campaign)
    return Predictor(model).predict(term_sets)[0][:, _order(campaign, model)]


def campaign_model(campaign: Campaign) -> SavedModel:
    """Load the model that the campaign names, and check that its classes are the factions."""
    if not campaign.model:
        raise InputError(
            "The supervised method needs a model. Save one with `factionwatch train --out FILE`, "
            'and write model = "FILE" in the campaign.'
        )
    model = load_model(campaign.model)
    _order(campaign, model)
    return model


def _order(campaign: Campaign, model: SavedModel) -> NDArray[np.intp]:
    """The model's class for each faction."""
    classes, factions = list(map(fold, model.classes)), list(map(fold, campaign.factions))
    if sorted(classes) != sorted(factions):
        raise InputError(
            f"model: its classes are {', '.join(model.classes)}, but the campaign's factions are "
            f"{', '.join(campaign.factions)}. Rename the factions, or train on matching labels."
        )
    return np.array([classes.index(faction) for faction in factions])


def _mix(log_likelihoods: Floats, weights: Floats) -> Floats:
    """Expectation maximisation, with one imagined account in each class."""
    mix = np.full(log_likelihoods.shape[1], 1 / log_likelihoods.shape[1])
    for _ in range(MAX_EM_STEPS):
        counts = weights @ softmax(log_likelihoods + np.log(mix)) + 1
        mix, before = counts / counts.sum(), mix
        if np.abs(mix - before).max() < 1e-6:
            break
    return mix
