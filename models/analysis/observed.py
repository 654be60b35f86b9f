"""A sample with its posts' times and a model's view of it, which every analysis starts from."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import SupportsFloat

import numpy as np

from ..campaign.schema import Campaign
from ..correction.model import CodedModel, method_in, own_columns
from ..features.keywords import Keywords
from ..measures.verdicts import UNDECIDED
from ..methods.base import Model, Placing
from ..methods.sample import Sample
from ..primitives.arrays import Floats, Indices, run_starts
from ..text.terms import Kind, of_kind

FEWEST_ACCOUNTS = 10  # A figure about fewer would say too much about each.


@dataclass(frozen=True)
class Observed:
    """What is known of each post and account in a sample."""

    campaign: Campaign
    sample: Sample
    model: Model

    @cached_property
    def times(self) -> Floats:
        """Each post's time, or NaN."""
        given = self.sample.times
        return np.full(len(self.sample.account), np.nan) if given is None else given

    @cached_property
    def evidence(self) -> Floats:
        """Each post's evidence, as workers keep it."""
        sample, model = self.sample, self.model
        posts = sample.term_sets, sample.account_hash[sample.account]
        if isinstance(model, CodedModel) and sample.codes is not None:
            return (
                model.score(*posts, sample.codes[sample.account]).astype(np.float16).astype(float)
            )
        return model.score(*posts).astype(np.float16).astype(float)

    @property
    def placing(self) -> Placing | None:
        """The method's own model, if it has positions and bursts."""
        return method if isinstance(method := method_in(self.model), Placing) else None

    def own(self, evidence: Floats) -> Floats:
        """View the columns that `placing` reads."""
        return own_columns(self.model, evidence, len(self.campaign.factions))

    @cached_property
    def tallies(self) -> Floats:
        """The evidence, summed by account."""
        return self.sample.tallies(self.evidence)

    @cached_property
    def verdicts(self) -> Indices:
        """Each account's faction under the model, or UNDECIDED."""
        return self.model.judge(self.tallies).faction

    @cached_property
    def seeds(self) -> np.ndarray:
        """Posts by factions: whether the post has one of the faction's seeds."""
        return Keywords.seeds(self.campaign).present(self.sample.term_sets)

    @cached_property
    def sides(self) -> Indices:
        """Each account's faction by its seeds alone, if over two thirds of them are for one."""
        account, size = self.sample.account, len(self.sample.weight)
        counts = np.array([np.bincount(account[seeded], minlength=size) for seeded in self.seeds.T])
        clear = counts.max(axis=0) > 2 / 3 * counts.sum(axis=0)
        return np.where(clear, counts.argmax(axis=0), UNDECIDED)

    @cached_property
    def is_repost(self) -> np.ndarray:
        """Which posts are reposts."""
        return self.sample.term_sets.any(of_kind(self.sample.term_sets.terms, Kind.REPOST))

    @cached_property
    def burst(self) -> Indices:
        """For each post, the number of the burst that it is a copy in, or a negative number."""
        if self.placing:
            return self.placing.bursts(self.sample.term_sets)
        return np.full(len(self.times), -1)

    @cached_property
    def by_time(self) -> Indices:
        """All the posts, the earliest first and the undated last."""
        return np.argsort(self.times, kind="stable")

    def in_order(self, posts: Indices) -> Indices:
        """Return those of the posts that have a time, the earliest first."""
        wanted = np.zeros(len(self.times), bool)
        wanted[posts] = True
        return self.by_time.compress((wanted & np.isfinite(self.times)).take(self.by_time))

    def by_author(self, posts: Indices) -> tuple[Indices, Floats]:
        """Return the authors of some posts, which ascend, and the sums of those posts' evidence."""
        authors = self.sample.account.take(posts)
        starts = run_starts(authors)
        return authors.take(starts), np.add.reduceat(self.evidence.take(posts, axis=0), starts)

    def named(self, faction: int) -> str | None:
        """Return a faction's name, or None for UNDECIDED."""
        return None if faction == UNDECIDED else self.campaign.faction_names[faction]


def moment(seconds: SupportsFloat) -> datetime:
    """Return a time as it is published, to the second."""
    return datetime.fromtimestamp(round(float(seconds)), UTC)
