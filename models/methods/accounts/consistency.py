"""Whether the seeds divide accounts at all: does an account keep to one faction's seeds?"""

import numpy as np

from ...primitives.arrays import Floats, Indices, normalised
from ..sample import Sample

FEWEST_ACCOUNTS = 20


def consistency_of(sample: Sample, posts: Indices, meanings: Floats) -> tuple[float, float] | None:
    """Return Fleiss' kappa between the seeded posts of one account, and its standard error.

    It is 1 if every account keeps to one faction, and 0 if seeds fall as by chance. `meanings` has
    a row for each of `posts`. A post with rival seeds is left out, and so is a repeated one.
    """
    account = sample.account[posts]
    texts = sample.term_sets.take(posts).without_words().fingerprints()
    firsts = np.unique(account.astype(np.int64) << 32 | texts, return_index=True)[1]
    one_sided = firsts[meanings[firsts].max(axis=1, initial=0) > 0.99]
    sides = meanings[one_sided].round().T
    counts = np.array([np.bincount(account[one_sided], side) for side in sides], float)
    counts = counts[:, counts.sum(axis=0) > 1]
    mix, sizes = normalised(normalised(counts, axis=0).sum(axis=1)), counts.sum(axis=0)
    chance = mix @ mix
    if len(sizes) * (1 - chance) < FEWEST_ACCOUNTS / 2:
        return None
    agreement = (counts * (counts - 1)).sum(axis=0) / (sizes * (sizes - 1))
    error = agreement.std() / np.sqrt(len(sizes))
    return float((agreement.mean() - chance) / (1 - chance)), float(error / (1 - chance))
