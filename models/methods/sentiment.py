"""The paper's "sentiment analysis with NLP". TextBlob's English lexicon stands in for CoreNLP."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
from msgspec import Struct

from ..campaign.schema import Campaign
from ..features.featurizer import ExtraTerms
from ..primitives.arrays import Floats
from ..text.language import language_code
from ..text.term_sets import TermSets
from ..text.terms import Kind, term
from ..text.tokens import fold
from .diagnostics import Diagnostics
from .polarity import Polarity
from .sample import Sample
from .volume import Opinions, mention_warnings, mentions_of

MAX_CHARACTERS = 3000
# CoreNLP's five grades, from very negative to very positive, and the polarities between them.
_GRADES = np.array([term(Kind.EXTRA, f"sentiment {grade}") for grade in range(5)], np.uint32)
_BOUNDS = (-0.5, -0.05, 0.05, 0.5)


class Learned(Struct):
    """The lexicon is fixed."""


class Sentiment(Opinions):
    """Counts posts about each faction by a lexicon's sentiment."""

    def sentiment(self, term_sets: TermSets) -> Floats:
        """Read back the grade that each post was stored with."""
        rows, sentiment = term_sets.rows(), np.zeros(len(term_sets))
        for grade, value in zip(_GRADES, np.linspace(-1, 1, len(_GRADES)), strict=True):
            sentiment[rows[term_sets.terms == grade]] = value
        return sentiment


def extra_terms(campaign: Campaign) -> tuple[str, ExtraTerms]:
    """Name and return the term that records each post's sentiment, since its text is not kept."""
    return "sentiment-1", _grades


def grades_where_named(campaign: Campaign) -> ExtraTerms:
    """Grade only the posts that may name a faction. For a run in which the names cannot change."""
    words = (fold(word).strip().lstrip("#@") for group in mentions_of(campaign) for word in group)
    named = re.compile("|".join(map(re.escape, words))).search
    return lambda texts: _grades([text if named(fold(text)) else "" for text in texts])


def train(campaign: Campaign, sample: Sample) -> tuple[Learned, Diagnostics]:
    """Check the campaign. There is nothing to learn."""
    warnings = mention_warnings(campaign)
    if set(map(language_code, campaign.languages)) - {"en"}:
        warnings.append("The sentiment lexicon is English, and misreads other languages.")
    return Learned(), Diagnostics(warnings=warnings)


def build(campaign: Campaign, learned: Learned | None) -> Sentiment:
    """Return the model that workers apply."""
    return Sentiment(campaign)


def _grades(texts: Sequence[str]) -> TermSets:
    assess = _polarity()
    polarity = {text: assess(text[:MAX_CHARACTERS]) for text in set(texts)}
    grades = np.digitize([polarity[text] for text in texts], _BOUNDS)
    return TermSets(_GRADES[grades], np.ones(len(texts), np.int32))


@cache
def _polarity() -> Polarity:
    return Polarity()
