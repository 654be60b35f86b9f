"""A model applied to a sample, just as workers apply it to all posts."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..bags import Bags
from ..methods.base import Floats, Model, Verdicts
from ..sample import Sample


@dataclass(frozen=True)
class Judged:
    model: Model
    sample: Sample
    tallies: Floats

    @classmethod
    def by(cls, model: Model, sample: Sample) -> Self:
        return cls(model, sample, _tallies(model, sample, sample.bags, sample.account))

    def verdicts(self) -> Verdicts:
        return self.model.judge(self.tallies)

    def shares(self) -> Floats:
        return self.model.estimate((self.sample.weight @ self.verdicts().ballots)[None]).share[0]

    def plus(self, bags: Bags, account: np.ndarray, sign: int = 1) -> Self:
        """With these posts added to their accounts, or with a sign of -1 taken away."""
        change = _tallies(self.model, self.sample, bags, account)
        return replace(self, tallies=self.tallies + sign * change)


def _tallies(model: Model, sample: Sample, bags: Bags, account: np.ndarray) -> Floats:
    evidence = model.score(bags, sample.rank[account]).astype(np.float16)
    sums = [np.bincount(account, column, len(sample.rank)) for column in evidence.T]
    return np.column_stack(sums).astype(float)
