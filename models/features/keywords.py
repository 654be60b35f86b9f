"""What the campaign's seeds and other keywords mean among a post's terms."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from ..campaign.schema import Campaign
from ..text.stems import keyword_stems
from ..text.term_sets import TermSets
from ..text.terms import Kind, Terms, Vocabulary, kinds, sorted_terms, term, token_kind
from ..text.tokens import keyword_token
from .featurizer import languages_of, named_tokens

NEUTRAL_AUTHOR = term(Kind.STYLE, "neutral author")  # Added to the posts of `neutral` accounts.


def keyword_term(keyword: str, account_kind: Kind = Kind.REPOST) -> int:
    """The one term that matches a keyword. An @account seed matches reposts, not mentions."""
    token = keyword_token(keyword) or keyword
    kind = token_kind(token)
    return term(account_kind if kind is Kind.MENTION else kind, token)


class Keywords:
    """Groups of keywords, such as each faction's seeds."""

    def __init__(self, groups: Sequence[Sequence[str]], account_kind: Kind = Kind.REPOST) -> None:
        terms = [[keyword_term(keyword, account_kind) for keyword in group] for group in groups]
        self.vocabulary = Vocabulary(sorted_terms([t for group in terms for t in group]))
        self._groups = np.array([np.isin(self.vocabulary.terms, group) for group in terms]).T

    @classmethod
    def seeds(cls, campaign: Campaign) -> Keywords:
        """Return the campaign's seeds, with a group for each faction."""
        return cls([faction.seeds for faction in campaign.factions.values()])

    def present(self, term_sets: TermSets) -> NDArray[np.bool_]:
        """Posts by groups: whether the post has any keyword of the group."""
        rows, columns = term_sets.find(self.vocabulary)
        matches, groups = np.nonzero(self._groups[columns])
        present = np.zeros((len(term_sets), self._groups.shape[1]), bool)
        present[rows[matches], groups] = True
        return present

    def labels(self, term_sets: TermSets) -> NDArray[np.intp]:
        """Each post's group where it has keywords of one group only, else -1."""
        present = self.present(term_sets)
        return np.where(present.sum(axis=1) == 1, present.argmax(axis=1), -1)


def learnable(campaign: Campaign, terms: Terms) -> NDArray[np.bool_]:
    """Which terms a self-training model may learn from.

    Stems stand for words, except the words that the campaign names. Seeds are masked, since a
    model would otherwise learn nothing but them, and so is all that the campaign ignores.
    """
    seeds = [seed for faction in campaign.factions.values() for seed in faction.seeds]
    masked = [keyword_term(keyword) for keyword in (*seeds, *campaign.ignore)]
    masked += [keyword_term(keyword, Kind.MENTION) for keyword in campaign.ignore]
    named = [keyword_term(token) for token in named_tokens(campaign)]
    masked += stem_terms(campaign, (*seeds, *campaign.ignore))
    kind = kinds(terms)
    usable = (kind < Kind.EXTRA) & ((kind != Kind.WORD) | np.isin(terms, sorted_terms(named)))
    return usable & ~np.isin(terms, sorted_terms(masked))


def stem_terms(campaign: Campaign, keywords: Iterable[str]) -> list[int]:
    """Return the stems' terms of those keywords that are words."""
    words = [k for k in keywords if (token := keyword_token(k)) and token_kind(token) is Kind.WORD]
    languages = languages_of(campaign)
    return [term(Kind.STEM, stem) for word in words for stem in keyword_stems(word, languages)]
