"""What is known of accounts. Accounts run along the last axis, where NumPy is fastest."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...primitives.arrays import Floats
from .learned import Priors

MAX_POSTS = 300  # Activity beyond this is treated alike.


@dataclass(frozen=True)
class Tallies:
    posts: Floats
    said: Floats  # The weight of the posts with no seed that had something to read.
    leans: Floats  # Coordinates by accounts: the sum of those posts' leans.
    seeds: Floats  # Factions by accounts: the sum of the audiences of the seeds used.

    @classmethod
    def of_rows(cls, rows: Floats, factions: int) -> "Tallies":
        columns = np.ascontiguousarray(rows.T, np.float32)
        return cls(columns[0], columns[1], columns[2:-factions], columns[-factions:])

    def rows(self) -> Floats:
        return np.vstack([self.posts, self.said, self.leans, self.seeds]).T

    @cached_property
    def seeded(self) -> np.ndarray:
        return self.seeds.sum(axis=0) > 0.01  # Sums kept by subtracting can leave dust.

    @cached_property
    def activity(self) -> Floats:
        return np.log(self.posts.clip(1, MAX_POSTS))

    def prior(self, priors: Priors) -> Floats:
        """Factions by accounts: the probabilities before any word is read."""
        start, slope = priors.unseeded.astype(np.float32)[:, :, None]
        return normalized(np.where(self.seeded, self.seeds, np.exp(start + slope * self.activity)))


def normalized(weights: Floats, axis: int = 0) -> Floats:
    return weights / np.maximum(weights.sum(axis=axis, keepdims=True), 1e-30)
