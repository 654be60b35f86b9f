"""What the paper's three sentiment methods share: shares are of posts, and not of accounts."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..campaign.schema import Campaign
from ..features.keywords import Keywords
from ..measures.intervals import Estimate, sampled
from ..measures.verdicts import UNDECIDED, PostVerdicts, Verdicts
from ..primitives.arrays import Floats
from ..primitives.columns import Columns, One, PerFaction
from ..text.term_sets import TermSets
from ..text.terms import Kind


@dataclass(frozen=True)
class Evidence(Columns):
    """What a post says for each faction."""

    votes: PerFaction
    label: PerFaction  # One-hot.


@dataclass(frozen=True)
class Ballots(Columns):
    """What an account adds to the shares."""

    votes: PerFaction
    square: One  # Of all its votes, for the effective sample size.


class Volume(ABC):
    """The base of a model in which each post votes, whoever wrote it."""

    def __init__(self, campaign: Campaign) -> None:
        self.factions = len(campaign.factions)

    @abstractmethod
    def votes(self, term_sets: TermSets) -> Floats:
        """Posts by factions. A row sums to 1 at most."""

    def score(self, term_sets: TermSets, account_hash: NDArray[np.uint16]) -> Floats:
        """Return each post's `Evidence`."""
        votes = self.votes(term_sets)
        return Evidence(votes, np.eye(self.factions + 1)[sole_best(votes), :-1]).array()

    def judge(self, tallies: Floats) -> Verdicts:
        """Return each account's verdict, with its posts' votes as its ballot."""
        accounts = Evidence.of(tallies, self.factions)
        votes = accounts.votes
        total = votes.sum(axis=1)
        faction = sole_best(votes)
        confidence = votes.max(axis=1) / total.clip(1e-9) * (faction != UNDECIDED)
        return Verdicts(faction, confidence, accounts.label, Ballots(votes, total**2).array())

    def judge_posts(self, evidence: Floats, tallies: Floats) -> PostVerdicts:
        """Judge each post by itself."""
        votes = Evidence.of(evidence, self.factions).votes
        faction = sole_best(votes)
        confidence = votes.max(axis=1) * (faction != UNDECIDED)
        return PostVerdicts(faction, confidence, np.zeros(len(votes), np.intp))

    def estimate(self, ballots: Floats) -> Estimate:
        """One account's posts are not independent, so the size is Kish's, over accounts."""
        sums = Ballots.of(ballots, self.factions)
        total = sums.votes.sum(axis=1, keepdims=True)
        total = np.where(total > 1e-6, total, np.nan)
        share = (sums.votes / total).clip(0, 1)
        return sampled(share, total**2 / sums.square[:, None].clip(1e-9))


class Opinions(Volume):
    """A post that mentions one faction alone votes for it, or against it, by its sentiment."""

    def __init__(self, campaign: Campaign) -> None:
        super().__init__(campaign)
        groups = mentions_of(campaign)
        tagged = [
            [*words, *(f"#{word}" for word in words if word[0].isalnum())] for words in groups
        ]
        self._mentions = Keywords(tagged, Kind.MENTION)

    @abstractmethod
    def sentiment(self, term_sets: TermSets) -> Floats:
        """For each post, from -1 to 1."""

    def votes(self, term_sets: TermSets) -> Floats:
        """Count praise for the faction named, and blame for its rivals."""
        subject = self._mentions.labels(term_sets)[:, None]
        sentiment = self.sentiment(term_sets)[:, None] * (subject != UNDECIDED)
        against = (-sentiment).clip(0) / (self.factions - 1)
        return np.where(subject == np.arange(self.factions), sentiment.clip(0), against)


def mentions_of(campaign: Campaign) -> list[tuple[str, ...]]:
    """Return the words by which a post names each faction."""
    return [faction.mentions or (name,) for name, faction in campaign.factions.items()]


def mention_warnings(campaign: Campaign) -> list[str]:
    """Name the factions that have no `mentions`."""
    return [
        f"{name} lists no mentions, so only its name finds the posts about it."
        for name, faction in campaign.factions.items()
        if not faction.mentions
    ]


def sole_best(scores: np.ndarray) -> NDArray[np.intp]:
    """Return each row's highest column, or UNDECIDED where there is a tie."""
    best = scores == scores.max(axis=1, keepdims=True)
    return np.where(best.sum(axis=1) == 1, best.argmax(axis=1), UNDECIDED)
