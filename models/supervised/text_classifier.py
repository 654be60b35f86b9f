"""Texts in, classes out: a vectorizer and a classifier as one model that can be saved."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from ..primitives.arrays import Floats
from ..primitives.errors import InputError
from .logistic import NbLogistic
from .naive_bayes import NaiveBayes
from .names import DEFAULT_MODEL, PAPER_MODELS
from .ngrams import RECIPE, Ngrams
from .saved import Predictor, SavedModel
from .vectorizers import NgramVectorizer, PaperVectorizer, Vectorizer, as_texts

MAX_WEIGHTS = 3_000_000  # Terms times classes, which is what the memory of a fit grows with.


class TextClassifier(ClassifierMixin, BaseEstimator):
    """Classifies raw texts with any of the models that `factionwatch train` offers.

    `calibration` is for the Naive Bayes models alone.
    """

    def __init__(self, model: str = DEFAULT_MODEL, calibration: str | None = None) -> None:
        self.model = model
        self.calibration = calibration

    def fit(self, X: Iterable[str], y: Any, groups: Any = None) -> Self:
        """Learn from texts `X` and classes `y`. `groups` names each post's author."""
        vectorizer = self.vectorizer(len(np.unique(y)))
        return self.fit_counts(vectorizer, vectorizer.fit_transform(X), y, groups)

    def vectorizer(self, classes: int = 2) -> Vectorizer:
        """Return a new, unfitted vectorizer of the kind that the model reads."""
        if self.model in PAPER_MODELS:
            return PaperVectorizer()
        if self.model != DEFAULT_MODEL:
            names = ", ".join([DEFAULT_MODEL, *PAPER_MODELS])
            raise InputError(f"There is no model {self.model!r}. Use one of: {names}.")
        if self.calibration:
            raise InputError(
                f"{DEFAULT_MODEL} calibrates itself. Leave the calibration out, or choose a "
                "Naive Bayes model."
            )
        return NgramVectorizer(MAX_WEIGHTS // max(classes, 2))

    def fit_counts(
        self, vectorizer: Vectorizer, counts: Any, y: Any, groups: Any = None, stands_for: Any = 1.0
    ) -> Self:
        """Fit on what a fitted `vectorizer()` made, which several models can share."""
        if isinstance(vectorizer, NgramVectorizer):
            classifier = NbLogistic(pieces=vectorizer.pieces())
        else:
            classifier = NaiveBayes(self.model.removesuffix("-nb"), self.calibration)
        classifier.fit(counts, y, groups, stands_for)
        self.classes_, sizes = np.unique(y, return_counts=True)
        sizes = sizes * stands_for
        self.saved_ = SavedModel(
            classes=[str(name) for name in self.classes_],
            prior=sizes / sizes.sum(),
            terms=vectorizer.terms_,
            columns=vectorizer.columns_,
            scorer=classifier.scorer_,
            recipe=RECIPE,
        )
        return self

    def predict_proba(self, X: Iterable[str]) -> Floats:
        """Return each text's probability of each of `classes_`."""
        check_is_fitted(self)
        return Predictor(self.saved_).predict(Ngrams()(as_texts(X)))[0]

    def predict(self, X: Iterable[str]) -> np.ndarray:
        """Return each text's likeliest class."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def save(self, path: Path | str) -> None:
        """Write the file that a campaign's `model` names."""
        check_is_fitted(self)
        self.saved_.save(path)
