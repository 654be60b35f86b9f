"""How a model's held-out verdicts and probabilities compare with the codes."""

import numpy as np

from ..measures.intervals import sampled
from ..measures.validation import CalibrationBin, Confusion, Reliability
from ..primitives.arrays import Floats, Indices

BINS = 5


def confusion_of(names: list[str], codes: Floats, verdicts: Indices) -> Confusion:
    """Count accounts by code and verdict. `codes` is accounts by classes, and a row sums to 1."""
    agreed, counts = codes.max(axis=1) == 1, np.zeros((len(names) + 1,) * 2, int)
    np.add.at(counts, (codes.argmax(axis=1)[agreed], verdicts[agreed]), 1)  # UNDECIDED is last.
    right, decided, partisans = counts[:-1, :-1].trace(), counts[:, :-1].sum(), counts[:-1].sum()
    return Confusion(
        codes=[*names, "none"],
        verdicts=[*names, "undecided"],
        counts=counts.tolist(),
        precision=float(right / decided) if decided else None,
        recall=float(right / partisans) if partisans else None,
    )


def reliability_of(chances: Floats, codes: Floats) -> Reliability:
    """Compare probabilities with codes. Both are accounts by classes."""
    likeliest = np.arange(len(codes)), chances[:, :-1].argmax(axis=1)
    confidence, right = chances[likeliest], codes[likeliest]
    places, bins = np.minimum(confidence * BINS, BINS - 1).astype(int), []
    for place in np.unique(places).tolist():
        within = places == place
        size, mean = int(within.sum()), float(confidence[within].mean())
        ((correct,),) = sampled(right[within].mean().reshape(1, 1), np.array(size)).published()
        bins.append(CalibrationBin(place / BINS, (place + 1) / BINS, size, mean, correct))
    return Reliability(bins, float(np.square(chances - codes).sum(axis=1).mean()))
