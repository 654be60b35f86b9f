"""The trained method as workers apply it."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...campaign.schema import Campaign
from ...measures.intervals import Estimate
from ...measures.verdicts import PostVerdicts, Verdicts
from ...primitives.arrays import Floats
from ...text.term_sets import TermSets
from ...text.terms import Terms, Vocabulary
from .ballots import Ballots, ballots_of, faction_shares, unaligned_share
from .declarations import Declarations
from .evidence import Evidence, Reader
from .learned import Learned
from .lexicon import contrasts
from .positions import positions_of
from .posterior import Posterior, posterior_of
from .settings import SETTINGS, Settings


class AccountsModel:
    """Scores posts, judges accounts and estimates shares. `Model` describes each step."""

    def __init__(self, campaign: Campaign, learned: Learned, settings: Settings = SETTINGS) -> None:
        self._campaign, self._learned, self._settings = campaign, learned, settings
        self._factions = len(campaign.factions)
        self._reader = Reader(campaign, learned, settings)

    def score(self, term_sets: TermSets, account_hash: NDArray[np.uint16]) -> Floats:
        """Return each post's `Evidence`."""
        return self._reader.score(term_sets, account_hash)

    def judge(self, tallies: Floats) -> Verdicts:
        """Return each account's verdict. All its posts count for its faction."""
        accounts, posterior = self._believed(tallies)
        faction, confidence = posterior.verdicts(self._settings)
        posts = (faction[:, None] == np.arange(self._factions)) * accounts.posts[:, None]
        confidence *= posterior.declared | (accounts.read > 0)
        return Verdicts(faction, confidence, posts, ballots_of(accounts, posterior).array())

    def judge_posts(self, evidence: Floats, tallies: Floats) -> PostVerdicts:
        """Give each post its author's verdict."""
        accounts, posterior = self._believed(tallies)
        faction, confidence = posterior.verdicts(self._settings)
        confidence *= posterior.declared | (accounts.read > 0)
        return PostVerdicts(faction, confidence, self.iterations(evidence))

    def iterations(self, evidence: Floats) -> NDArray[np.intp]:
        """Return 0 for a post that declares, and the last round for any other."""
        declaring = np.any([c != 0 for c in Evidence.of(evidence, self._factions).declared.T], 0)
        return ~declaring * (self._settings.rounds * bool(self._learned.words))

    def probabilities(self, tallies: Floats) -> Floats:
        """Return accounts by factions. What a row lacks of 1 is the probability of none."""
        return self._believed(tallies)[1].chances.T

    def estimate(self, ballots: Floats) -> Estimate:
        """Return the factions' shares in each group."""
        return faction_shares(self._learned, Ballots.of(ballots, self._factions))

    def unaligned(self, ballots: Floats) -> Estimate:
        """Return the part of each group that backs no faction."""
        return unaligned_share(self._learned, Ballots.of(ballots, self._factions))

    def coordinated(self, ballots: Floats) -> Floats:
        """Return how many accounts of each group took part in a burst."""
        return Ballots.of(ballots, self._factions).coordinated

    def votes(self, ballots: Floats) -> Floats:
        """Return how much each group counts."""
        return Ballots.of(ballots, self._factions).votes

    def positions(self, tallies: Floats) -> tuple[Floats, Floats]:
        """Return each account's position on the main line of division, and each faction's."""
        if not (words := self._learned.words):
            return np.full(len(tallies), np.nan), np.zeros(self._factions)
        return positions_of(words, Evidence.of(tallies, self._factions), self._settings)

    def bursts(self, term_sets: TermSets) -> NDArray[np.intp]:
        """Return the burst that each post is a copy in, or -1."""
        return self._reader.cores.first(term_sets)

    def in_full(self, tallies: Floats) -> Floats:
        """Return the tallies of copies, without their discount."""
        copies = Evidence.of(tallies, self._factions)
        factor = copies.posts / copies.votes.clip(1e-9)
        read, lean = copies.read * factor, copies.lean * factor[:, None]
        return replace(copies, votes=copies.posts, read=read, lean=lean).array()

    def term_weights(self, terms: Terms) -> Floats:
        """Return terms by factions: how much each speaks for each, with seeds above all else."""
        weights = np.zeros((len(terms), self._factions))
        if words := self._learned.words:
            known, columns = Vocabulary(words.terms).find(terms)
            leans = words.lexicon.leans[..., columns].mean(axis=1, dtype=float)
            scores = leans.T @ contrasts(self._factions) * words.lexicon.emphasis[columns, None]
            weights[known] = scores * (scores == scores.max(axis=1, keepdims=True))
        declarations = Declarations(self._campaign)
        backed = (terms[:, None] == declarations.terms) @ (declarations.meanings[:, :-1] > 0.5)
        return np.where(backed, weights.max(initial=0) + 1, weights)

    def _believed(self, tallies: Floats) -> tuple[Evidence, Posterior]:
        accounts = Evidence.of(tallies, self._factions)
        return accounts, posterior_of(self._learned, accounts, self._settings)
