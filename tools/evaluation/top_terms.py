"""The words that are used most, and those that weigh most with a model."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from ...models.supervised.base import indicator
from ...models.supervised.saved import SavedModel
from ...models.supervised.scorer import presence
from ...models.text.language import stop_words
from .training import TopTerm

SHOWN = 12
LEAST_VOICES = 5  # Authors, or posts where none is named. A rarer word could point to a person.
_ESCAPE = re.compile(r"(?:&|(?<=&amp;))#?(\w+);")


def top_terms(
    model: SavedModel, counts: Any, names: dict[int, str], labels: np.ndarray, voices: np.ndarray
) -> tuple[list[TopTerm], dict[str, list[TopTerm]]]:
    """The most used, and each class's leaders by their weight times the root of their use."""
    words = [column for column, name in names.items() if _telling(name)]
    columns = np.array(words, np.intp)
    used, scorer = presence(counts[:, columns]), model.scorer
    weights = scorer.weights[columns] + (0 if scorer.squares is None else scorer.squares[columns])
    lean = weights - weights.mean(axis=1, keepdims=True)

    def best(among: np.ndarray, weight: np.ndarray | float) -> list[TopTerm]:
        posts = used[among].sum(axis=0)
        common = presence(indicator(voices[among]) @ used[among]).sum(axis=0) >= LEAST_VOICES
        scores = weight * np.sqrt(posts) * common
        order = np.argsort(-scores, kind="stable")[:SHOWN]
        return [TopTerm(names[words[at]], int(posts[at])) for at in order if scores[at] > 0]

    leading = {name: best(labels == k, lean[:, k]) for k, name in enumerate(model.classes)}
    return best(np.ones(len(labels), bool), 1.0), leading


def escapes_in(texts: Iterable[str]) -> set[str]:
    """Return the words that are only part of an HTML escape here, as "amp" is of &amp;."""
    return {name.lower() for text in texts if "&" in text for name in _ESCAPE.findall(text)}


def _telling(token: str) -> bool:
    letter = token.isascii() and len(token) == 1
    # The methods' own list spares words that can show a side, such as "for".
    common = token in stop_words("en") or token in ENGLISH_STOP_WORDS
    return token[-1].isalnum() and not letter and not common
