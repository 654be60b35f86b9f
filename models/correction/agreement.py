"""How far coders agree: Krippendorff's alpha for nominal data."""

import numpy as np

from ..measures.validation import Agreement
from ..primitives.arrays import Floats

RESAMPLES = 2000


def agreement_of(codes: Floats, coders: int) -> Agreement | None:
    """Measure it on accounts by classes, where a cell counts the coders who chose that class."""
    shared = codes[codes.sum(axis=1) > 1]
    if not len(shared):
        return None
    kinds, counts = np.unique(shared, axis=0, return_counts=True)
    agreed = int((shared.max(axis=1) == shared.sum(axis=1)).sum())
    if np.isnan(alpha := float(_alpha(kinds, counts[None])[0])):
        return Agreement(coders, len(shared), agreed, None, None, None)
    resampled = np.random.default_rng(0).multinomial(len(shared), counts / len(shared), RESAMPLES)
    low, high = np.nanquantile(_alpha(kinds, resampled), [0.025, 0.975]).tolist()
    return Agreement(coders, len(shared), agreed, alpha, min(low, alpha), max(high, alpha))


def _alpha(kinds: Floats, counts: np.ndarray) -> Floats:
    """One alpha for each row of `counts`, which says how many accounts are of each kind."""
    given = kinds.sum(axis=1)
    observed = counts @ ((given**2 - (kinds**2).sum(axis=1)) / (given - 1))
    totals, everything = counts @ kinds, counts @ given
    expected = (everything**2 - (totals**2).sum(axis=1)) / (everything - 1)
    return 1 - observed / np.where(expected > 0, expected, np.nan)
