"""Divides posts so that a group, such as an author, is never on both sides."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..primitives.arrays import run_starts

FOLDS = 5


def number_groups(keys: np.ndarray) -> NDArray[np.intp]:
    """Number the distinct keys from the lowest, whatever the order of the rows."""
    return np.unique(keys, return_inverse=True)[1]


def group_labels(groups: np.ndarray, labels: np.ndarray) -> NDArray[np.intp]:
    """Return the commonest label in each group. Groups are numbered from 0, with no gaps."""
    classes = int(labels.max()) + 1
    pairs, counts = np.unique(groups * classes + labels, return_counts=True)
    starts = run_starts(pairs // classes)
    ranks = np.maximum.reduceat(counts * classes - pairs % classes, starts)
    return -ranks % classes


def held_out(groups: np.ndarray, labels: np.ndarray, fraction: float) -> NDArray[np.bool_]:
    """Choose the test posts: those of the first `fraction` of each class's groups.

    A class's only group is left to train on.
    """
    owner = group_labels(groups, labels)
    chosen = np.zeros(len(owner), bool)
    for label in np.unique(owner):
        members = np.flatnonzero(owner == label)
        chosen[members[: min(max(round(fraction * len(members)), 1), len(members) - 1)]] = True
    return chosen[groups]


def calibration_folds(groups: np.ndarray, labels: np.ndarray) -> Iterator[NDArray[np.bool_]]:
    """Yield the posts to hold back in each fold. Every class keeps some to learn from."""
    owner = group_labels(groups, labels)
    fold = np.empty(len(owner), np.intp)
    fold[np.argsort(owner, kind="stable")] = np.arange(len(owner)) % FOLDS
    sizes = np.bincount(labels)
    for number in range(FOLDS):
        back = fold[groups] == number
        back &= (np.bincount(labels[back], minlength=len(sizes)) < sizes)[labels]
        if back.any():
            yield back
