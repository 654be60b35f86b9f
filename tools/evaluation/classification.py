"""The second paper's measures of a classifier, on posts that it did not learn from."""

import numpy as np
from msgspec import Struct

from ...models.measures.intervals import wilson_interval
from ...models.measures.verdicts import UNDECIDED
from ...models.primitives.arrays import Floats, Indices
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


class Exam:
    """Puts the test posts to a model, some at a time. `authors` numbers the posts' authors."""

    def __init__(
        self, predictor: Predictor, labels: np.ndarray, authors: np.ndarray | None
    ) -> None:
        self._predictor, self._labels, self._authors = predictor, labels, authors
        self._classes = predictor.model.classes
        self._answers = np.full(len(labels), UNDECIDED, np.int8)
        self._errors, self._said = np.zeros((2, len(labels)))
        voices = 0 if authors is None else authors.max() + 1
        self._tallies = np.zeros((voices, len(self._classes) + 1))

    def answer(self, places: Indices, term_sets: TermSets) -> None:
        """Have the model answer for the posts at these places."""
        probabilities, known = self._predictor.predict(term_sets)
        two, truth = len(self._classes) == 2, np.eye(len(self._classes))[self._labels[places]]
        self._answers[places] = verdicts(probabilities, known)
        # Brier's score runs from 0 to 1 for two classes. For more it is their sum, up to 2.
        self._errors[places] = ((probabilities - truth) ** 2).sum(axis=1) / (2 if two else 1)
        self._said[places] = probabilities[:, 1] if two else probabilities.max(axis=1)
        if self._authors is not None:
            evidence = self._predictor.evidence(probabilities, known)
            np.add.at(self._tallies, self._authors[places], evidence)

    @property
    def right(self) -> np.ndarray:
        """Which posts got the right class."""
        return self._answers == self._labels

    def marks(self) -> dict:
        """Return the fields of `Measures` that come from the test."""
        names, labels, known = self._classes, self._labels, self._answers != UNDECIDED
        confusion = np.zeros((len(names), len(names)), int)
        np.add.at(confusion, (labels[known], self._answers[known]), 1)
        sizes = np.bincount(labels, minlength=len(names))
        low, high = accuracy_interval(self.right, self._authors)
        # The curve is of the second class if there are two, and otherwise of the answer.
        came_true = labels == 1 if len(names) == 2 else self.right
        return {
            "accuracy": float(self.right.mean()),
            "low": low,
            "high": high,
            "brier": float(self._errors.mean()),
            "undecided": int((~known).sum()),
            "classes": {
                name: ClassMeasures(
                    int(sizes[k]),
                    ratio(confusion[k, k], confusion[:, k].sum()),
                    ratio(confusion[k, k], sizes[k]),
                )
                for k, name in enumerate(names)
            },
            "confusion": confusion.tolist(),
            "calibration_curve": binned(self._said[known], came_true[known]),
            "authors": None if self._authors is None else self._by_author(self._authors),
        }

    def _by_author(self, authors: np.ndarray) -> AuthorMeasures:
        answers = verdicts(self._predictor.posterior(self._tallies), self._tallies[:, -1] > 0)
        right = answers == group_labels(authors, self._labels)
        return AuthorMeasures(len(answers), float(right.mean()))


def ratio(part: float, whole: float) -> float | None:
    """Divide, unless the whole is nothing."""
    return float(part / whole) if whole else None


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
    low, high = wilson_interval(np.array(accuracy), np.array(size, float))
    return float(max(low, 0)), float(min(high, 1))
