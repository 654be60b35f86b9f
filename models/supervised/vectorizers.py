"""From texts to a matrix of counts, by way of the terms that workers keep."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, vstack
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ..primitives.arrays import run_starts
from ..primitives.errors import InputError
from ..text.term_sets import TermSets
from ..text.terms import Terms, Vocabulary, sorted_terms
from .ngrams import MAX_COUNT, Ngrams, repeat_terms
from .saved import count_matrix
from .wordnet import concept, wordnet

PIECE_LENGTHS = (4, 5)


class Vectorizer(TransformerMixin, BaseEstimator, ABC):
    """Turns texts into a sparse matrix of counts, as a scikit-learn transformer.

    After fitting, `terms_` fall in `columns_`, and `names_` reads the columns of one word.
    """

    terms_: Terms
    columns_: np.ndarray
    names_: dict[int, str]

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        """Choose the vocabulary from the texts."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Iterable[str], y: Any = None, **_: Any) -> Any:
        """Choose the vocabulary from the texts, and return their counts."""
        ngrams = Ngrams(keep_tokens=True)
        return self.fit_terms(ngrams.in_parts(as_texts(X)), ngrams.tokens)

    def fit_terms(self, parts: Sequence[TermSets], tokens: dict[int, str]) -> Any:
        """Do the same with what `Ngrams` made of the texts, which vectorizers can share."""
        terms = TermSets.join(parts).terms
        terms.sort()
        starts = run_starts(terms)
        terms, posts = terms[starts], np.diff(starts, append=len(terms))
        self._choose(terms, posts, tokens)
        if not len(self.terms_):
            raise InputError("The texts have no words to learn from. Check the text column.")
        return self._matrix(parts)

    def transform(self, X: Iterable[str]) -> Any:
        """Return the texts' counts under the fitted vocabulary."""
        check_is_fitted(self)
        return self._matrix(Ngrams().in_parts(as_texts(X)) or [TermSets.join([])])

    def _matrix(self, parts: Sequence[TermSets]) -> Any:
        columns = Vocabulary(self.terms_), self.columns_, self.columns_.max() + 1
        return vstack([count_matrix(part, *columns) for part in parts], format="csr")

    @abstractmethod
    def _choose(self, terms: Terms, posts: np.ndarray, tokens: dict[int, str]) -> None:
        """`posts` is how many have each term, and `tokens` reads the terms of one token."""


class NgramVectorizer(Vectorizer):
    """Counts every token, and the pairs and spellings that two posts share, in any language.

    Given `max_terms`, it keeps only that many: those that most posts have.
    """

    def __init__(self, max_terms: int | None = None) -> None:
        self.max_terms = max_terms

    def _choose(self, terms: Terms, posts: np.ndarray, tokens: dict[int, str]) -> None:
        single = np.zeros(len(terms), bool)
        single[terms.searchsorted(sorted_terms(tokens))] = True
        kept = np.flatnonzero((posts > 1) | single)
        kept = np.sort(kept[np.argsort(-posts[kept], kind="stable")[: self.max_terms]])
        self.terms_, self.columns_ = terms[kept], np.arange(len(kept), dtype=np.int32)
        columns = np.flatnonzero(single[kept])
        names = map(tokens.__getitem__, self.terms_[columns].tolist())
        self.names_ = dict(zip(columns.tolist(), names, strict=True))

    def pieces(self) -> Any:
        """Return a matrix of columns by the runs of letters that two or more words share."""
        words = defaultdict(list)
        for column, name in self.names_.items():
            padded = f" {name} "
            runs = (padded[at : at + n] for n in PIECE_LENGTHS for at in range(len(padded) - n + 1))
            for run in dict.fromkeys(runs):
                words[run].append(column)
        shared = [columns for columns in words.values() if len(columns) > 1]
        rows = np.array([column for columns in shared for column in columns], np.int32)
        pieces = np.repeat(np.arange(len(shared), dtype=np.int32), [len(c) for c in shared])
        shape = (len(self.terms_), len(shared))
        return csr_array((np.ones(len(rows), np.float32), (rows, pieces)), shape)


class PaperVectorizer(Vectorizer):
    """Counts English words as the second paper does, with synonyms merged.

    It needs WordNet to fit, but not to transform.
    """

    def __init__(self, max_terms: int = 5000) -> None:
        self.max_terms = max_terms

    def _choose(self, terms: Terms, posts: np.ndarray, tokens: dict[int, str]) -> None:
        wordnet()
        single = np.array(sorted(tokens), np.uint32)
        variants = np.column_stack([repeat_terms(single, n) for n in range(MAX_COUNT)])
        at = np.searchsorted(terms, variants).clip(max=len(terms) - 1)
        uses = (posts[at] * (terms[at] == variants)).sum(axis=1)
        members = defaultdict(list)
        for row in np.argsort(-uses, kind="stable").tolist():
            if name := concept(tokens[int(single[row])]):
                members[name].append(row)
        kept = sorted(members.values(), key=lambda rows: -uses[rows].sum())[: self.max_terms]
        self.names_ = {column: tokens[int(single[rows[0]])] for column, rows in enumerate(kept)}
        columns = np.repeat(np.arange(len(kept)), [len(rows) * MAX_COUNT for rows in kept])
        chosen = variants[[row for rows in kept for row in rows]]
        self.terms_, first = np.unique(chosen, return_index=True)
        self.columns_ = columns[first].astype(np.int32)


def as_texts(X: Iterable[str]) -> list[str]:
    """Return the texts as a list, or raise InputError if they are not one column of strings."""
    texts = list(X)
    one_column = not isinstance(X, str) and getattr(X, "ndim", 1) == 1
    if not (one_column and all(isinstance(text, str) for text in texts)):
        raise InputError("Expected a list of texts, one for each post.")
    return texts
