"""One text's answer and its reasons, from any model."""

from typing import Protocol, runtime_checkable

import numpy as np
import regex
from msgspec import Struct

from ..campaign.schema import Campaign
from ..measures.verdicts import UNDECIDED, PostVerdicts
from ..methods import featurizer_of
from ..methods.base import Model
from ..primitives.arrays import Floats, normalised
from ..primitives.errors import InputError
from ..text.reposts import repost_prefix
from ..text.tokens import has_link, tokenize

MAX_TEXT_LENGTH = 2000
MAX_REASONS = 10
MIN_WEIGHT = 0.005

# What parts one term from the next: any sign that no word, hashtag, name or emoji holds.
_BETWEEN = regex.compile(
    r"([^\w#@＃＠\p{So}\p{Sk}\p{Cf}.:'’·・-]+|[.:]{2,}|(?<=[.:-])(?=[#@＃＠]))"
)
_EDGES = regex.compile(r"^[^\w#@＃＠\p{So}]+|[^\w\p{So}]+$")


class Reason(Struct):
    """One term of a text, and the faction that it speaks for."""

    term: str  # As typed.
    faction: str
    weight: float  # How much it adds to the faction's probability, from 0 to 1.


class Answer(Struct):
    """The verdict on one text."""

    faction: str | None  # None if undecided.
    confidence: float
    reasons: list[Reason]  # The strongest first.


@runtime_checkable
class Graded(Protocol):
    """A model that can say how likely every faction is, even where it decides on none."""

    def probabilities(self, tallies: Floats) -> Floats:
        """Return accounts by factions. What a row lacks of 1 is the probability of none."""
        ...


def explain(campaign: Campaign, model: Model, text: str) -> Answer:
    """Judge the text as the only post of an unknown account.

    A term's weight is the mean of what the text loses without it and what it says alone. Leaving
    it out is not enough: of two seeds in one text, neither would be missed.
    """
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError(
            f"The text has {len(text):,} characters. Shorten it to {MAX_TEXT_LENGTH:,} or fewer."
        )
    pieces = _pieces(text)
    keys = [tuple(tokenize(piece)) for piece in pieces]
    typed = {key: piece for key, piece in zip(keys[::-1], pieces[::-1], strict=True) if key}
    without = [
        "".join(piece for piece, other in zip(pieces, keys, strict=True) if other != key)
        for key in typed
    ]
    term_sets = featurizer_of(campaign).term_sets([text, "", *without, *typed.values()])
    evidence = (
        model.score(term_sets, np.zeros(len(term_sets), np.uint16)).astype(np.float16).astype(float)
    )
    verdicts = model.judge_posts(evidence, evidence)
    names = campaign.faction_names
    support = _support(model, evidence, verdicts, len(names))
    gains = (support[0] - support[2 : 2 + len(typed)] + support[2 + len(typed) :] - support[1]) / 2
    reasons = [
        Reason(_EDGES.sub("", piece), names[gain.argmax()], round(float(gain.max()), 3))
        for piece, gain in zip(typed.values(), gains, strict=True)
        if gain.max() >= MIN_WEIGHT
    ]
    reasons.sort(key=lambda reason: (-reason.weight, reason.term))
    faction = None if verdicts.faction[0] == UNDECIDED else names[verdicts.faction[0]]
    return Answer(faction, round(float(verdicts.confidence[0]), 3), reasons[:MAX_REASONS])


def _pieces(text: str) -> list[str]:
    """Cut the text into terms and what lies between. A link is one piece, and so is "RT @name:"."""
    pieces = [prefix := repost_prefix(text)]
    for chunk in regex.split(r"(\s+)", text[len(prefix) :]):
        pieces += [chunk] if has_link(chunk) else _BETWEEN.split(chunk)
    return pieces


def _support(model: Model, evidence: Floats, verdicts: PostVerdicts, factions: int) -> Floats:
    if isinstance(model, Graded):
        return normalised(model.probabilities(evidence))  # Between factions, whatever none has.
    return (verdicts.faction[:, None] == np.arange(factions)) * verdicts.confidence[:, None]
