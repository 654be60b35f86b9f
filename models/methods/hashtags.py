"""IOM-NN's iteration 0 alone: a post counts if it carries the seeds of one faction only."""

import numpy as np
from msgspec import Struct

from ..campaign.schema import Campaign
from ..features.keywords import Keywords
from ..measures.verdicts import UNDECIDED, PostVerdicts
from ..text.term_sets import TermSets
from .diagnostics import Diagnostics, Iteration
from .post_labelling import PostLabelling
from .sample import Sample


class Learned(Struct):
    """Seeds need no learning."""


class SeedRules(PostLabelling):
    """Labels a post by its seeds."""

    def __init__(self, campaign: Campaign) -> None:
        super().__init__(campaign)
        self._seeds = Keywords.seeds(campaign)

    def label(self, term_sets: TermSets) -> list[PostVerdicts]:
        """Return the labels of the only run."""
        labels = self._seeds.labels(term_sets)
        return [PostVerdicts(labels, np.ones(len(term_sets)), np.zeros(len(term_sets), np.intp))]


def train(campaign: Campaign, sample: Sample) -> tuple[Learned, Diagnostics]:
    """Count the posts that seeds label. There is nothing to learn."""
    posts = len(sample.term_sets)
    labelled = int((Keywords.seeds(campaign).labels(sample.term_sets) != UNDECIDED).sum())
    row = Iteration(0, labelled, posts - labelled, labelled / max(posts, 1), None)
    return Learned(), Diagnostics(iterations=[row])


def build(campaign: Campaign, learned: Learned | None) -> SeedRules:
    """Return the model that workers apply."""
    return SeedRules(campaign)
