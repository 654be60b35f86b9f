"""Runs a model saved by `train`. Only the mix of factions is learned from the posts held."""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ..campaign.schema import Campaign
from ..features.featurizer import ExtraTerms
from ..measures.intervals import Estimate, wilson_interval
from ..measures.verdicts import PostVerdicts, Verdicts
from ..primitives.arrays import Floats
from ..primitives.errors import InputError
from ..supervised.ngrams import RECIPE, Ngrams
from ..supervised.saved import Predictor, SavedModel, load_model, verdicts
from ..supervised.scorer import softmax
from ..text.term_sets import TermSets
from ..text.tokens import fold
from .diagnostics import Diagnostics
from .sample import Sample

MAX_EM_STEPS = 500
MODEL_ERROR = 0.1  # Of a share, where accounts say nothing; none where all are certain.


class Learned(Struct):
    model: SavedModel
    mix: np.ndarray  # The estimated part of the accounts in each of the model's classes.


class Supervised:
    """A post's evidence is its log-likelihoods, whether it has any, and its label, one-hot."""

    def __init__(self, campaign: Campaign, learned: Learned | None) -> None:
        self._count = len(campaign.factions)
        self._predictor = learned and Predictor(learned.model)
        self._order = _order(campaign, learned.model) if learned else np.arange(self._count)
        self._mix = learned and learned.mix

    def score(self, term_sets: TermSets, account_hash: NDArray[np.uint16]) -> Floats:
        if not self._predictor:
            return np.zeros((len(term_sets), 2 * self._count + 1))
        probabilities, known = self._predictor.predict(term_sets)
        labels = verdicts(probabilities, known)[:, None] == self._order
        return np.hstack([self._predictor.evidence(probabilities, known), labels])

    def probabilities(self, tallies: Floats) -> Floats:
        return self._posterior(tallies, None)

    def judge(self, tallies: Floats) -> Verdicts:
        """Verdicts are the saved model's own. Ballots allow for the mix, which it never saw."""
        count, known = self._count, tallies[:, self._count] > 0.5
        own, even = self.probabilities(tallies), self._posterior(tallies, np.ones(count))
        certainty = (count * (even**2).sum(axis=1) - 1) / (count - 1)
        ballots = np.column_stack([self._posterior(tallies, self._mix), certainty]) * known[:, None]
        posts = tallies[:, count + 1 :]
        return Verdicts(verdicts(own, known), own.max(axis=1) * known, posts, ballots)

    def judge_posts(self, evidence: Floats, tallies: Floats) -> PostVerdicts:
        known = evidence[:, self._count] > 0.5
        return PostVerdicts(
            verdicts(evidence[:, self._count + 1 :], known),
            self.probabilities(evidence).max(axis=1) * known,
            np.zeros(len(evidence), np.intp),
        )

    def estimate(self, ballots: Floats) -> Estimate:
        """An account narrows the interval only as far as its faction is certain."""
        votes, certainty = ballots[:, :-1], ballots[:, -1:].clip(1e-9)
        accounts = votes.sum(axis=1, keepdims=True)
        accounts = np.where(accounts > 0.5, accounts, np.nan)
        share = (votes / accounts).clip(0, 1)
        low, high = wilson_interval(share, certainty)
        allowance = MODEL_ERROR * (1 - certainty / accounts)
        return Estimate(
            share,
            (share - np.hypot(share - low, allowance)).clip(0, 1),
            (share + np.hypot(high - share, allowance)).clip(0, 1),
        )

    def _posterior(self, tallies: Floats, prior: Floats | None) -> Floats:
        if not self._predictor:
            return np.full((len(tallies), self._count), 1 / self._count)
        return self._predictor.posterior(tallies[:, : self._count + 1], prior)[:, self._order]


def extra_terms(campaign: Campaign) -> tuple[str, ExtraTerms]:
    return RECIPE, Ngrams()


def train(campaign: Campaign, sample: Sample) -> tuple[Learned, Diagnostics]:
    predictor = Predictor(campaign_model(campaign))
    evidence = predictor.evidence(*predictor.predict(sample.term_sets))
    tallies = np.zeros((len(sample.weight), evidence.shape[1]))
    np.add.at(tallies, sample.account, evidence)
    even = predictor.posterior(tallies, np.ones(len(campaign.factions)))
    mix = _mix(np.log(even.clip(1e-300)), sample.weight * (tallies[:, -1] > 0))
    return Learned(predictor.model, mix), Diagnostics()


def build(campaign: Campaign, learned: Learned | None) -> Supervised:
    return Supervised(campaign, learned)


def starting_labels(campaign: Campaign, term_sets: TermSets) -> Floats:
    """The saved model's probabilities, posts by factions. `term_sets` must have `extra_terms`."""
    model = campaign_model(campaign)
    return Predictor(model).predict(term_sets)[0][:, _order(campaign, model)]


def campaign_model(campaign: Campaign) -> SavedModel:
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
