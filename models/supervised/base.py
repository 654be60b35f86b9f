"""What the scikit-learn classifiers share: each is fitted to a `Scorer`, which then predicts."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from ..primitives.arrays import Floats
from ..primitives.errors import InputError
from .folds import calibration_folds, number_groups
from .scorer import Scorer


class CountClassifier(ClassifierMixin, BaseEstimator, ABC):
    """Classifies posts by their counts of terms, dense or sparse."""

    def fit(self, X: Any, y: Any, groups: Any = None, stands_for: Any = 1.0) -> Self:
        """Learn from counts `X` and classes `y`, and calibrate the probabilities.

        `groups` names each row's author, so that calibration is for authors not yet seen.
        `stands_for` says how many posts one row of each class stands for, if the classes were
        sampled at different rates. The probabilities are then for the mix before sampling.
        """
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=[np.float32, np.float64])  # pyright: ignore
        check_non_negative(X, type(self).__name__)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("The labels have one class only. Give examples of two or more.")
        numbers = np.arange(len(y)) if groups is None else number_groups(groups)
        counts, weights = csr_array(X), np.ones(len(self.classes_)) * stands_for
        weights /= weights[labels].mean()
        self.scorer_ = self._calibrate(
            self._learn(counts, labels, numbers), counts, labels, numbers, weights
        )
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Return each row's probability of each of `classes_`."""
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=[np.float32, np.float64], reset=False)
        return self.scorer_.probabilities(csr_array(X))

    def predict(self, X: Any) -> np.ndarray:
        """Return each row's likeliest class."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    @abstractmethod
    def _learn(self, counts: Any, labels: np.ndarray, groups: np.ndarray) -> Scorer: ...

    @abstractmethod
    def _calibrate(
        self, scorer: Scorer, counts: Any, labels: np.ndarray, groups: np.ndarray, weights: Floats
    ) -> Scorer: ...

    def _unseen_scores(
        self, counts: Any, labels: np.ndarray, groups: np.ndarray, enough: float = np.inf
    ) -> tuple[Floats, np.ndarray]:
        """Scores and labels of training posts, each from a model that did not learn from it."""
        scores: list[Floats] = [np.empty((0, len(self.classes_)))]
        truth = [labels[:0]]
        for back in calibration_folds(groups, labels):
            scorer = self._learn(counts[~back], labels[~back], groups[~back])
            scores.append(scorer.scores(counts[back]))
            truth.append(labels[back])
            if sum(map(len, truth)) >= enough:
                break
        return np.concatenate(scores), np.concatenate(truth)

    def __sklearn_tags__(self) -> Any:
        tags: Any = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.classifier_tags.poor_score = True  # On scikit-learn's blobs, which are not counts.
        return tags


def indicator(rows: np.ndarray) -> Any:
    """Return the matrix that sums the posts that have the same number in `rows`."""
    # With wider indices, a product would first copy those of the other matrix.
    places = rows.astype(np.int32), np.arange(len(rows), dtype=np.int32)
    return csr_array((np.ones(len(rows), np.float32), places))
