"""Shares with their 95% intervals."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from msgspec import Struct

from ..primitives.arrays import Floats

Z = NormalDist().inv_cdf(0.975)


class Share(Struct):
    """A share and its 95% interval. All three are None while there is no evidence."""

    share: float | None
    low: float | None
    high: float | None


def no_share() -> Share:
    """Return a share for which there is no evidence."""
    return Share(None, None, None)


@dataclass(frozen=True)
class Estimate:
    """Shares and their intervals, as groups by factions. A group with no evidence is all NaN."""

    share: Floats
    low: Floats
    high: Floats

    def published(self) -> list[list[Share]]:
        """Return the figures as plain values, by group and then by faction."""
        bounds = np.stack([self.share, self.low, self.high], axis=2).tolist()
        return [[no_share() if math.isnan(c[0]) else Share(*c) for c in row] for row in bounds]

    def take(self, columns: slice) -> Estimate:
        """Return some of the shares."""
        return Estimate(self.share[:, columns], self.low[:, columns], self.high[:, columns])

    def beside(self, other: Estimate) -> Estimate:
        """Return these shares and then the other's, for the same groups."""
        pairs = (self.share, other.share), (self.low, other.low), (self.high, other.high)
        return Estimate(*map(np.hstack, pairs))

    def widened(self, standard_error: Floats) -> Estimate:
        """Add an independent source of error to both ends of the intervals."""
        return self.with_margins(Z * standard_error, Z * standard_error)

    def with_margins(self, below: Floats, above: Floats) -> Estimate:
        """Add an independent source of error, given as its own interval's reach on each side."""
        share = self.share
        return Estimate(
            share,
            (share - np.hypot(share - self.low, below)).clip(0, 1),
            (share + np.hypot(self.high - share, above)).clip(0, 1),
        )


def sampled(share: Floats, size: Floats) -> Estimate:
    """Estimate shares that were seen in random samples of these sizes."""
    low, high = wilson_interval(share, size)
    return Estimate(share, low.clip(0, share), high.clip(share, 1))


def wilson_interval(share: Floats, size: Floats) -> tuple[Floats, Floats]:
    """Return the two ends of Wilson's score interval for a proportion."""
    centre = (share + Z**2 / (2 * size)) / (1 + Z**2 / size)
    half = Z * np.sqrt(share * (1 - share) / size + Z**2 / (4 * size**2)) / (1 + Z**2 / size)
    return centre - half, centre + half
