"""A model applied to a sample, just as workers apply it to all posts."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..measures.verdicts import Verdicts
from ..methods.base import Model
from ..methods.sample import Sample
from ..primitives.arrays import Floats
from ..text.term_sets import TermSets


@dataclass(frozen=True)
class Judged:
    """A sample's accounts, with their tallies under one model."""

    model: Model
    sample: Sample
    tallies: Floats

    @classmethod
    def by(cls, model: Model, sample: Sample) -> Self:
        """Score the sample's posts with the model."""
        return cls(model, sample, _tallies(model, sample, sample.term_sets, sample.account))

    def verdicts(self) -> Verdicts:
        """Return the verdict on each account."""
        return self.model.judge(self.tallies)

    def shares(self) -> Floats:
        """Return the factions' shares in the stream that the sample stands for."""
        return self.model.estimate((self.sample.weight @ self.verdicts().ballots)[None]).share[0]

    def plus(self, term_sets: TermSets, account: np.ndarray, sign: int = 1) -> Self:
        """With these posts added to their accounts, or with a sign of -1 taken away."""
        change = _tallies(self.model, self.sample, term_sets, account)
        return replace(self, tallies=self.tallies + sign * change)


def _tallies(model: Model, sample: Sample, term_sets: TermSets, account: np.ndarray) -> Floats:
    return sample.tallies(model.score(term_sets, sample.account_hash[account]), account)
