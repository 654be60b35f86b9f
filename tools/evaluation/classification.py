"""The second paper's measures of a classifier, on posts that it did not learn from."""

import numpy as np
from msgspec import Struct

from ...models.measures.intervals import wilson_interval
from ...models.measures.verdicts import UNDECIDED
from ...models.primitives.arrays import Floats
from ...models.supervised.folds import group_labels
from ...models.supervised.saved import Predictor, verdicts
from ...models.text.term_sets import TermSets

BINS = 10


class ClassMeasures(Struct):
    """How well one class was found."""

    posts: int
    precision: float | None  # None if the class was never the answer.
    recall: float | None  # None if no test post has it.


class Bin(Struct):
    """A point of the calibration curve."""

    predicted: float
    observed: float
    posts: int


class AuthorMeasures(Struct):
    """How well whole authors were classified."""

    authors: int
    accuracy: float


class Measures(Struct, kw_only=True):
    """How one model fared on the test posts."""

    model: str
    calibration: str | None
    accuracy: float
    low: float
    high: float
    brier: float
    undecided: int  # Posts with no term that the model knows. They count as wrong.
    classes: dict[str, ClassMeasures]
    confusion: list[list[int]]  # True classes by answers.
    calibration_curve: list[Bin]  # Like the matrix, of the posts that got an answer.
    authors: AuthorMeasures | None
    seconds: float  # Of CPU, to fit.


def measure(
    predictor: Predictor, term_sets: TermSets, labels: np.ndarray, authors: np.ndarray | None
) -> dict:
    """The fields of `Measures` that come from the test. `authors` numbers the posts' authors."""
    names, (probabilities, known) = predictor.model.classes, predictor.predict(term_sets)
    answers = verdicts(probabilities, known)
    confusion = np.zeros((len(names), len(names)), int)
    np.add.at(confusion, (labels[known], answers[known]), 1)
    sizes = np.bincount(labels, minlength=len(names))
    low, high = accuracy_interval(answers == labels, authors)
    return {
        "accuracy": float((answers == labels).mean()),
        "low": low,
        "high": high,
        "brier": brier_score(probabilities, labels),
        "undecided": int((answers == UNDECIDED).sum()),
        "classes": {
            name: ClassMeasures(
                int(sizes[k]),
                ratio(confusion[k, k], confusion[:, k].sum()),
                ratio(confusion[k, k], sizes[k]),
            )
            for k, name in enumerate(names)
        },
        "confusion": confusion.tolist(),
        "calibration_curve": calibration_curve(probabilities[known], labels[known]),
        "authors": None
        if authors is None
        else _by_author(predictor, predictor.evidence(probabilities, known), labels, authors),
    }


def ratio(part: float, whole: float) -> float | None:
    """Divide, unless the whole is nothing."""
    return float(part / whole) if whole else None


def brier_score(probabilities: Floats, labels: np.ndarray) -> float:
    """The binary score, from 0 to 1, for two classes. For more, the sum over them, up to 2."""
    classes = probabilities.shape[1]
    errors = ((probabilities - np.eye(classes)[labels]) ** 2).sum(axis=1)
    return float(errors.mean() / (2 if classes == 2 else 1))


def calibration_curve(probabilities: Floats, labels: np.ndarray) -> list[Bin]:
    """Of the second class if there are two, and otherwise of whichever class is the answer."""
    two = probabilities.shape[1] == 2
    said = probabilities[:, 1] if two else probabilities.max(axis=1)
    return binned(said, labels == (1 if two else probabilities.argmax(axis=1)))


def binned(said: Floats, true: np.ndarray) -> list[Bin]:
    """Group probabilities into tenths, and find how often each group came true."""
    bins = np.minimum((said * BINS).astype(int), BINS - 1)
    return [
        Bin(float(said[inside].mean()), float(true[inside].mean()), int(inside.sum()))
        for inside in (bins == number for number in np.unique(bins))
    ]


def accuracy_interval(right: np.ndarray, authors: np.ndarray | None) -> tuple[float, float]:
    """Wilson's 95% interval, with the size cut as far as an author's posts fail together."""
    accuracy, size = right.mean(), len(right)
    if authors is not None:
        variance = (np.bincount(authors, right - accuracy) ** 2).sum() / size**2
        size = min(size, accuracy * (1 - accuracy) / variance) if variance else authors.max() + 1
    low, high = wilson_interval(accuracy, np.array(size, float))
    return float(max(low, 0)), float(min(high, 1))


def _by_author(
    predictor: Predictor, evidence: Floats, labels: np.ndarray, authors: np.ndarray
) -> AuthorMeasures:
    tallies = np.zeros((authors.max() + 1, evidence.shape[1]))
    np.add.at(tallies, authors, evidence)
    answers = verdicts(predictor.posterior(tallies), tallies[:, -1] > 0)
    return AuthorMeasures(len(tallies), float((answers == group_labels(authors, labels)).mean()))
