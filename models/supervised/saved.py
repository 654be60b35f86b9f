"""A trained model as a file of arrays. It holds hashes of terms, and no readable text."""

from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct

from ..measures.verdicts import UNDECIDED
from ..primitives import codec
from ..primitives.arrays import Floats
from ..primitives.errors import InputError
from ..text.term_sets import TermSets
from ..text.terms import Vocabulary
from .ngrams import RECIPE
from .scorer import Scorer, softmax

LEAST_PROBABILITY = 1e-4  # No single post may outweigh all of an account's others.


class SavedModel(Struct):
    """Holds all that is needed to run a trained classifier without scikit-learn."""

    classes: list[str]
    prior: np.ndarray  # Each class's part of the training posts.
    terms: np.ndarray  # Sorted.
    columns: np.ndarray  # The scorer's column for each term. Synonyms share one.
    scorer: Scorer
    recipe: str

    def __post_init__(self) -> None:
        """SciPy trusts column numbers, so a file's are checked before any is used."""
        weights, columns = self.scorer.weights, self.columns
        if not (
            weights.shape[1:] == self.prior.shape == (len(self.classes),)
            and columns.shape == self.terms.shape
            and 0 <= columns.min() <= columns.max() < len(weights)
        ):
            raise ValueError("its arrays do not fit together")

    def save(self, path: Path | str) -> None:
        """Write the model to a file, replacing it whole, since a worker may be reading it."""
        target = Path(path).resolve()
        if target.exists() and not target.is_file():
            raise InputError(f"{path} is not an ordinary file. Save the model under another name.")
        partial = target.with_name(f".{target.name}.partial")
        partial.write_bytes(codec.encode(self))
        partial.replace(target)


def load_model(path: Path | str) -> SavedModel:
    """Read a saved model, or raise InputError with the cause and the remedy."""
    try:
        model = codec.decode(Path(path).read_bytes(), SavedModel)
    except OSError as error:
        raise InputError(
            f"model: cannot read {path}: {error.strerror}. Make it with `factionwatch train --out`."
        ) from None
    except codec.DamagedDataError as error:
        raise InputError(
            f"model: {path} is not a saved model ({error}). "
            "Make one with `factionwatch train --out`."
        ) from None
    if model.recipe != RECIPE:
        raise InputError(
            f"model: {path} is from a release that read text differently. Train again."
        )
    return model


def count_matrix(
    term_sets: TermSets, vocabulary: Vocabulary, columns: np.ndarray, width: int
) -> Any:
    """Return a matrix of posts by columns that counts the post's terms in each."""
    counts = term_sets.matrix(vocabulary)
    counts = type(counts)(
        (counts.data, columns[counts.indices], counts.indptr), (len(term_sets), width)
    )
    counts.sum_duplicates()
    return counts


class Predictor:
    """Runs a saved model. `train` measures this, and `replay` and the workers use it."""

    def __init__(self, model: SavedModel) -> None:
        self.model = model
        self._vocabulary = Vocabulary(model.terms)

    def predict(self, term_sets: TermSets) -> tuple[Floats, np.ndarray]:
        """Return each post's probabilities, and whether the model knew any of its terms."""
        model = self.model
        counts = count_matrix(term_sets, self._vocabulary, model.columns, len(model.scorer.weights))
        known = np.diff(counts.indptr) > 0
        return np.where(known[:, None], model.scorer.probabilities(counts), model.prior), known

    def evidence(self, probabilities: Floats, known: np.ndarray) -> Floats:
        """Return what adds up over an account: log-likelihoods, less a constant, and a count."""
        likelihood = np.log(probabilities.clip(LEAST_PROBABILITY) / self.model.prior)
        likelihood -= likelihood.mean(axis=1, keepdims=True)
        return np.column_stack([likelihood, np.ones(len(known))]) * known[:, None]

    def posterior(self, tallies: Floats, prior: Floats | None = None) -> Floats:
        """Return each account's probabilities. Its posts are alike, so n count as sqrt(n)."""
        pooled = tallies[:, :-1] / np.sqrt(np.maximum(tallies[:, -1:], 1))
        return softmax(pooled + np.log(self.model.prior if prior is None else prior))


def verdicts(probabilities: Floats, known: np.ndarray) -> np.ndarray:
    """Return each post's likeliest class, or UNDECIDED if the model knew none of its terms."""
    return np.where(known, probabilities.argmax(axis=1), UNDECIDED)
