"""Shares with their 95% intervals."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from ..primitives.arrays import Floats

Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Estimate:
    """Groups by factions. A group with no evidence is all NaN."""

    share: Floats
    low: Floats
    high: Floats


def wilson_interval(share: Floats, size: Floats) -> tuple[Floats, Floats]:
    centre = (share + Z**2 / (2 * size)) / (1 + Z**2 / size)
    half = Z * np.sqrt(share * (1 - share) / size + Z**2 / (4 * size**2)) / (1 + Z**2 / size)
    return centre - half, centre + half
