"""The paper's adaptive sentiment analysis: word lists for and against each faction, learned from
the posts that carry its `seeds` or its `against` keywords."""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ..campaign.schema import Campaign
from ..features.keywords import Keywords, learnable
from ..primitives.arrays import Floats, distinct
from ..text.term_sets import TermSets
from ..text.terms import Vocabulary
from .diagnostics import Diagnostics
from .sample import Sample
from .volume import Volume, sole_best

LEAST_ACCOUNTS = 3
CONTRAST = 2  # A word is listed if one side uses it this many times as often as the other.


class Learned(Struct):
    """The lists of positive and negative words that were found for each faction."""

    terms: np.ndarray  # Sorted.
    polarity: np.ndarray  # Terms by factions: 1 in its positive list, -1 in its negative one.


class Adaptive(Volume):
    """Counts posts by each faction's keywords, and by the words that go with them."""

    def __init__(self, campaign: Campaign, learned: Learned | None) -> None:
        super().__init__(campaign)
        self._keywords = _keywords(campaign)
        self._lists = learned and (Vocabulary(learned.terms), learned.polarity)

    def votes(self, term_sets: TermSets) -> Floats:
        """A post votes for the faction of which it speaks best. Keywords outrank listed words."""
        positive, negative = np.hsplit(self._keywords.present(term_sets).astype(int), 2)
        polarity = (positive - negative) * (2 * term_sets.sizes[:, None] + 1)
        if self._lists:
            vocabulary, signs = self._lists
            rows, columns = term_sets.find(vocabulary)
            for faction, sign in enumerate(signs.T):
                polarity[:, faction] += np.bincount(rows, sign[columns], len(term_sets)).astype(int)
        return (sole_best(polarity)[:, None] == np.arange(self.factions)).astype(float)


def train(campaign: Campaign, sample: Sample) -> tuple[Learned, Diagnostics]:
    """Find the words that go with each faction's positive and negative keywords."""
    present = _keywords(campaign).present(sample.term_sets)
    keyed = np.flatnonzero(present.any(axis=1))
    term_sets, (positive, negative) = sample.term_sets.take(keyed), np.hsplit(present[keyed], 2)
    terms = distinct(term_sets.terms)
    terms = terms[learnable(campaign, terms)]
    rows, columns = term_sets.find(Vocabulary(terms))
    voices = sample.account[keyed][rows].astype(np.int64) * len(terms) + columns

    def usage(posts: NDArray[np.bool_]) -> tuple[Floats, NDArray[np.bool_]]:
        """Each term's rate in these posts, and whether enough accounts use it there."""
        uses = np.bincount(columns[posts[rows]], minlength=len(terms))
        users = np.bincount(distinct(voices[posts[rows]]) % len(terms), minlength=len(terms))
        return (uses + 1) / (posts.sum() + 2), users >= LEAST_ACCOUNTS

    polarity, warnings = np.zeros((len(terms), len(campaign.factions)), np.int8), []
    for index, name in enumerate(campaign.factions):
        attacks = negative[:, index]
        if not attacks.any():
            attacks = np.delete(positive, index, axis=1).any(axis=1)
            warnings.append(f"No post has a keyword against {name}, so its rivals' seeds stand in.")
        praise, praised = usage(positive[:, index] & ~attacks)
        blame, blamed = usage(attacks & ~positive[:, index])
        polarity[praised & (praise >= CONTRAST * blame), index] = 1
        polarity[blamed & (blame >= CONTRAST * praise), index] = -1
    listed = polarity.any(axis=1)
    return Learned(terms[listed], polarity[listed]), Diagnostics(warnings=warnings)


def build(campaign: Campaign, learned: Learned | None) -> Adaptive:
    """Return the model that workers apply."""
    return Adaptive(campaign, learned)


def _keywords(campaign: Campaign) -> Keywords:
    factions = campaign.factions.values()
    return Keywords([*(f.seeds for f in factions), *(f.against for f in factions)])
