"""The paper's "sentiment analysis with NLP". TextBlob's English lexicon stands in for CoreNLP."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import Struct

from ..bags import Bags
from ..campaign import Campaign
from ..featurizer import ExtraTerms
from ..findings import Findings
from ..language import language_code
from ..sample import Sample
from ..terms import Kind, term
from .base import Floats
from .volume import Opinions, mention_warnings

MAX_CHARACTERS = 3000
# CoreNLP's five grades, from very negative to very positive, and the polarities between them.
_GRADES = np.array([term(Kind.EXTRA, f"sentiment {grade}") for grade in range(5)], np.uint32)
_BOUNDS = (-0.5, -0.05, 0.05, 0.5)


class Learned(Struct):
    """The lexicon is fixed."""


class Sentiment(Opinions):
    def sentiment(self, bags: Bags) -> Floats:
        rows, sentiment = bags.rows(), np.zeros(len(bags))
        for grade, value in zip(_GRADES, np.linspace(-1, 1, len(_GRADES)), strict=True):
            sentiment[rows[bags.terms == grade]] = value
        return sentiment


def extra_terms(campaign: Campaign) -> tuple[str, ExtraTerms]:
    return "sentiment-1", _grades


def train(campaign: Campaign, sample: Sample) -> tuple[Learned, Findings]:
    warnings = mention_warnings(campaign)
    if set(map(language_code, campaign.languages)) - {"en"}:
        warnings.append("The sentiment lexicon is English, and misreads other languages.")
    return Learned(), Findings(warnings=warnings)


def build(campaign: Campaign, learned: Learned | None) -> Sentiment:
    return Sentiment(campaign)


def _grades(texts: Sequence[str]) -> Bags:
    from textblob.en import sentiment  # Slow to import, and only intake needs it.

    assess: Any = sentiment
    polarity = {text: assess(text[:MAX_CHARACTERS])[0] for text in set(texts)}
    grades = np.digitize([polarity[text] for text in texts], _BOUNDS)
    return Bags(_GRADES[grades], np.ones(len(texts), np.int32))
