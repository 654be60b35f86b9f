"""IOM-NN's iteration 0 alone: a post counts if it carries the seeds of one faction only."""

import numpy as np
from msgspec import Struct

from ..bags import Bags
from ..campaign import Campaign
from ..findings import Findings, Iteration
from ..keywords import Keywords
from ..sample import Sample
from .base import UNDECIDED, PostVerdicts
from .polarization import Polarization


class Learned(Struct):
    """Seeds need no learning."""


class SeedRules(Polarization):
    def __init__(self, campaign: Campaign) -> None:
        super().__init__(campaign)
        self._seeds = Keywords.seeds(campaign)

    def label(self, bags: Bags) -> list[PostVerdicts]:
        labels = self._seeds.labels(bags)
        return [PostVerdicts(labels, np.ones(len(bags)), np.zeros(len(bags), np.intp))]


def train(campaign: Campaign, sample: Sample) -> tuple[Learned, Findings]:
    posts = len(sample.bags)
    labelled = int((Keywords.seeds(campaign).labels(sample.bags) != UNDECIDED).sum())
    row = Iteration(0, labelled, posts - labelled, labelled / max(posts, 1), None)
    return Learned(), Findings(iterations=[row])


def build(campaign: Campaign, learned: Learned | None) -> SeedRules:
    return SeedRules(campaign)
