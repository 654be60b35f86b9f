"""From a post's terms to its lean. Training and scoring both read posts this way."""

from dataclasses import dataclass

import numpy as np

from ...primitives.arrays import Floats
from ...text.term_sets import TermSets
from ...text.terms import Terms, Vocabulary
from .learned import Lexicon

FOLDS = 10
SEED_POST_WEIGHT = 0.5  # The words beside a seed owe much to its topic.


@dataclass(frozen=True)
class Found:
    """The known terms of some posts."""

    posts: np.ndarray
    columns: np.ndarray
    length: Floats  # Each post's Euclidean length, by which its terms are divided.
    fingerprint: Terms  # The same for posts with the same known terms.


def find_terms(term_sets: TermSets, vocabulary: Vocabulary, emphasis: Floats) -> Found:
    posts, columns = (index.astype(np.intp) for index in term_sets.find(vocabulary))
    squares = np.bincount(posts, np.square(emphasis, dtype=float).take(columns), len(term_sets))
    sums = np.bincount(posts, vocabulary.terms.astype(float).take(columns), len(term_sets))
    return Found(posts, columns, np.sqrt(squares), sums.astype(np.uint64).astype(np.uint32))


def fold_of(account_hash: np.ndarray) -> np.ndarray:
    return account_hash.astype(np.intp) % FOLDS


class Reader:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._vocabulary = Vocabulary(lexicon.terms)
        self._viral = Vocabulary(lexicon.viral)
        leans = lexicon.leans * lexicon.emphasis.astype(np.float32)
        self._leans = leans.reshape(len(leans), -1)

    def read(self, term_sets: TermSets, account_hash: np.ndarray) -> tuple[Floats, Floats]:
        """Each post's weight, which is 0 if it has no known term, and its lean times that."""
        found = find_terms(term_sets, self._vocabulary, self._lexicon.emphasis)
        weight = (found.length > 0).astype(float)
        copies, texts = self._viral.find(found.fingerprint)
        weight[copies] *= self._lexicon.viral_weights[texts]
        cells = (fold_of(account_hash) * len(self._lexicon.terms)).take(found.posts) + found.columns
        sums = [
            np.bincount(found.posts, leans.take(cells), len(term_sets)) for leans in self._leans
        ]
        leans = np.array(sums) / np.maximum(found.length, 1e-9) - self._lexicon.origin[:, None]
        return weight, leans * weight
