"""The words that are used most, and those that weigh most with a model."""

from typing import Any

import numpy as np
from msgspec import Struct

from ...models.language import stop_words
from ...models.supervised.base import indicator
from ...models.supervised.saved import SavedModel
from ...models.supervised.scorer import presence

SHOWN = 12
LEAST_VOICES = 5  # Authors, or posts where none is named. A rarer word could point to a person.


class TopTerm(Struct):
    term: str
    posts: int


def top_terms(
    model: SavedModel, counts: Any, names: dict[int, str], labels: np.ndarray, voices: np.ndarray
) -> tuple[list[TopTerm], dict[str, list[TopTerm]]]:
    """The most used, and each class's leaders by their weight times the root of their use."""
    columns = np.array([c for c, name in names.items() if name[-1].isalnum()], np.intp)
    used = presence(counts[:, columns])
    common = presence(indicator(voices) @ used).sum(axis=0) >= LEAST_VOICES
    columns, usage = columns[common], (indicator(labels) @ used).toarray()[:, common]
    scorer = model.scorer
    weights = scorer.weights[columns] + (0 if scorer.squares is None else scorer.squares[columns])
    lean = weights - weights.mean(axis=1, keepdims=True)

    def best(scores: np.ndarray, posts: np.ndarray) -> list[TopTerm]:
        order = np.argsort(-scores, kind="stable")[:SHOWN]
        return [TopTerm(names[columns[at]], int(posts[at])) for at in order if scores[at] > 0]

    content = np.array([names[column] not in stop_words("en") for column in columns], bool)
    return best(usage.sum(axis=0) * content, usage.sum(axis=0)), {
        name: best(lean[:, k] * np.sqrt(usage[k]) * content, usage[k])
        for k, name in enumerate(model.classes)
    }
