"""Chooses the posts that `train` learns from, when there is more text than it may hold."""

import numpy as np

from ...models.primitives.arrays import Indices, places_in_runs
from .keys import Keys
from .labelled import LEAST_POSTS

SHORTEST = 50  # A shorter post counts as this many characters, so that their number is bounded.


def fair_sample(
    labels: np.ndarray, authors: Keys, draws: Keys, lengths: np.ndarray, characters: float
) -> Indices:
    """Return the places of posts with about this many characters in all, or of all if they fit.

    Classes get equal room, and what a small one cannot use goes to the rest. Within a class,
    every author gives a post before any gives a second. `draws`, a hash of each post, does the
    choosing, so the order of the posts has no effect.
    """
    lengths = np.maximum(lengths, SHORTEST)
    sizes, room, chosen = np.bincount(labels, lengths), characters, []
    if sizes.sum() <= characters:
        return np.arange(len(labels))
    for done, label in enumerate(np.argsort(sizes, kind="stable")):
        posts = np.flatnonzero(labels == label)
        posts = posts[np.argsort(draws[posts], kind="stable")]
        by_author, turns = np.argsort(authors[posts], kind="stable"), np.empty(len(posts), np.intp)
        turns[by_author] = places_in_runs(authors[posts[by_author]])
        posts = posts[np.argsort(turns, kind="stable")]
        fitting = np.cumsum(lengths[posts]).searchsorted(room / (len(sizes) - done), "right")
        chosen.append(posts[: max(fitting, LEAST_POSTS)])
        room -= lengths[chosen[-1]].sum()
    return np.sort(np.concatenate(chosen))
