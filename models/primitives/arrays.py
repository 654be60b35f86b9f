"""Small operations on arrays that numpy lacks, or does slowly."""

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]


Floats = NDArray[np.floating]


def distinct(values: np.ndarray) -> np.ndarray:
    """The sorted distinct values. On integers, `np.unique` is several times slower."""
    values = np.sort(values)
    return values.take(run_starts(values))  # Several times as fast as a mask.


def numbered(values: Indices, limit: int) -> tuple[Indices, Indices]:
    """The sorted distinct values, all below `limit`, and each value's place among them."""
    occurs, places = np.zeros(limit, bool), np.empty(limit, np.intp)
    occurs[values] = True
    found = np.flatnonzero(occurs)
    places[found] = np.arange(len(found))
    return found, places.take(values)


def run_starts(values: np.ndarray) -> Indices:
    """Where each run of equal values begins."""
    return np.flatnonzero(_begins_run(values))


def run_heads(values: np.ndarray) -> Indices:
    """For each value, where its run begins."""
    starts = run_starts(values)
    return np.repeat(starts, np.diff(starts, append=len(values)))


def places_in_runs(values: np.ndarray) -> Indices:
    """For each value, how many come before it in its run."""
    return np.arange(len(values)) - run_heads(values)


def ranges(starts: np.ndarray, sizes: np.ndarray) -> Indices:
    """The numbers from each start on, as many as its size, one range after another."""
    ends = np.cumsum(sizes, dtype=np.intp)
    numbers = np.repeat(starts + sizes - ends, sizes)
    numbers += np.arange(len(numbers))
    return numbers


def grown(array: np.ndarray, size: int) -> np.ndarray:
    """The array with room for `size` rows."""
    if size <= len(array):
        return array
    # Memory that has not been written to costs nothing.
    larger = np.zeros((4 * size, *array.shape[1:]), array.dtype)
    larger[: len(array)].view(np.uint8)[:] = array.view(np.uint8)  # Records copy field by field.
    return larger


def softmax(scores: Floats, axis: int = -1) -> Floats:
    """Turn scores into probabilities along an axis. SciPy's is slow to import."""
    powers = np.exp(scores - scores.max(axis=axis, keepdims=True))
    return powers / powers.sum(axis=axis, keepdims=True)


def sigmoid(log_odds: Floats) -> Floats:
    """Turn log-odds into probabilities."""
    return (1 + np.tanh(log_odds / 2)) / 2


def normalised(weights: Floats, axis: int = -1) -> Floats:
    """Scale weights to sum to 1 along an axis. Where all are zero, they stay so."""
    return weights / np.maximum(weights.sum(axis=axis, keepdims=True), 1e-30)


def _begins_run(values: np.ndarray) -> NDArray[np.bool_]:
    first = np.ones(len(values), bool)
    first[1:] = values[1:] != values[:-1]
    return first
