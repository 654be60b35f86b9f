"""The trained method as workers apply it."""

import numpy as np
from numpy.typing import NDArray

from ...campaign.schema import Campaign
from ...measures.intervals import Estimate
from ...measures.verdicts import UNDECIDED, PostVerdicts, Verdicts
from ...primitives.arrays import Floats
from ...text.term_sets import TermSets
from .learned import Learned
from .rays import densities
from .reading import SEED_POST_WEIGHT, Reader
from .seeds import Seeds
from .shares import ballots_of, estimate_shares
from .tallies import Tallies, normalized

DECIDED = 0.7  # The probability from which an account is given a faction.
OWN_ODDS = 2  # By how much its own posts must have raised the odds.


class AccountsModel:
    """A post's evidence is a row of `Tallies`."""

    def __init__(self, campaign: Campaign, learned: Learned) -> None:
        self._learned = learned
        self._factions = len(campaign.factions)
        self._seeds = Seeds(campaign)
        self._reader = learned.lexicon and Reader(learned.lexicon)

    def score(self, term_sets: TermSets, account_hash: NDArray[np.uint16]) -> Floats:
        if self._reader:
            said, leans = self._reader.read(term_sets, account_hash)
        else:
            said, leans = np.zeros(len(term_sets)), np.zeros((0, len(term_sets)))
        posts, uses = self._seeds.uses(term_sets)
        seeds = np.zeros((self._factions, len(term_sets)))
        seeds[:, posts] = (uses @ self._learned.priors.audience).T
        said[posts] *= SEED_POST_WEIGHT
        leans[:, posts] *= SEED_POST_WEIGHT
        return Tallies(np.ones(len(term_sets)), said, leans, seeds).rows()

    def judge(self, tallies: Floats) -> Verdicts:
        accounts = Tallies.of_rows(tallies, self._factions)
        prior, posterior = self._beliefs(accounts)
        faction, confidence = decide(accounts, prior, posterior)
        posts = (faction[:, None] == np.arange(self._factions)) * tallies[:, :1]
        ballots = ballots_of(self._learned, accounts, prior, posterior)
        return Verdicts(faction, confidence, posts, ballots)

    def judge_posts(self, evidence: Floats, tallies: Floats) -> PostVerdicts:
        """A post counts for its author's faction."""
        accounts = Tallies.of_rows(tallies, self._factions)
        faction, confidence = decide(accounts, *self._beliefs(accounts))
        iteration = np.where(
            Tallies.of_rows(evidence, self._factions).seeded, 0, self._learned.rounds
        )
        return PostVerdicts(faction, confidence, iteration)

    def probabilities(self, tallies: Floats) -> Floats:
        return self._beliefs(Tallies.of_rows(tallies, self._factions))[1].T

    def estimate(self, ballots: Floats) -> Estimate:
        return estimate_shares(self._learned, ballots)

    def _beliefs(self, accounts: Tallies) -> tuple[Floats, Floats]:
        prior, rays = accounts.prior(self._learned.priors), self._learned.rays
        return prior, normalized(prior * densities(rays, accounts).sum(axis=1)) if rays else prior


def decide(accounts: Tallies, prior: Floats, posterior: Floats) -> tuple[NDArray[np.intp], Floats]:
    """Belonging to the majority's crowd is not enough: the account's own posts must add to it."""
    confidence = posterior.max(axis=0)
    before = ((posterior == confidence) * prior).max(axis=0)
    supported = confidence * (1 - before) > OWN_ODDS * before * (1 - confidence)
    decided = (confidence >= DECIDED) & (accounts.seeded | supported)
    has_evidence = accounts.seeded | (accounts.said > 0)
    return np.where(decided, posterior.argmax(axis=0), UNDECIDED), confidence * has_evidence
