"""Hashes that stand for authors and posts, so that millions fit in an array."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

Keys = NDArray[np.uint64]


def text_keys(texts: Iterable[str]) -> Keys:
    """Return a hash of each text, which is the same on every machine."""
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, texts)), np.uint64)


def post_keys(authors: Keys, ids: Keys) -> Keys:
    """Return a key for each post, which is known by its author and its id together."""
    return authors * np.uint64(0x9E3779B97F4A7C15) + ids


def last_of_each(keys: Keys, *ranks: np.ndarray) -> NDArray[np.intp]:
    """Return, in key order, where each key ranks highest. Of equals, the last is taken."""
    order = np.argsort(keys)
    ordered = keys[order]
    repeats = np.append(ordered[1:] == ordered[:-1], False)[: len(keys)]
    shared = repeats | np.roll(repeats, 1)  # Few keys repeat, and sorting by several ranks is slow.
    among = order[shared]
    order[shared] = among[np.lexsort((among, *(r[among] for r in reversed(ranks)), keys[among]))]
    return order[~repeats]
