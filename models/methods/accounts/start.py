"""What is known of a sample's accounts before any learning."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...campaign.schema import Campaign
from ...primitives.arrays import Floats
from ...text.term_sets import TermSets
from ..sample import Sample
from .tallies import normalized

SURE_HINT = 0.8


@dataclass(frozen=True)
class Start:
    """Accounts run along the last axis."""

    posts: Floats
    weight: Floats
    uses: Floats  # Seeds by accounts. A seeded account's column sums to 1.
    owners: Floats  # Seeds by factions.
    hints: Floats  # Factions by accounts: a one where a supervised model is sure.

    @cached_property
    def seeded(self) -> np.ndarray:
        return self.uses.sum(axis=0) > 0

    @cached_property
    def labels(self) -> Floats:
        """Factions by accounts, and zero for an account of which nothing is known."""
        return np.where(self.seeded, self.owners.T @ self.uses, self.hints)

    def witnesses(self, said: Floats) -> Floats:
        """For each faction: its labelled accounts that have other posts to be judged by."""
        return self.labels @ (said > 0)

    def heard(self, said: Floats) -> np.ndarray:
        return self.witnesses(said) >= 0.99

    def of_factions(self, kept: np.ndarray) -> "Start":
        """The users of the other factions' seeds are left to count as unseeded."""
        uses = normalized(self.uses * self.owners[:, kept].any(axis=1, keepdims=True))
        return replace(self, uses=uses, owners=self.owners[:, kept], hints=self.hints[kept])

    def of_accounts(self, rows: np.ndarray, weight: Floats) -> "Start":
        uses, hints = self.uses[:, rows], self.hints[:, rows]
        return Start(self.posts[rows], weight, uses, self.owners, hints)

    def without(self, seed: int) -> "Start":
        kept = np.arange(len(self.uses)) != seed
        return replace(self, uses=normalized(self.uses * kept[:, None]))


def start_of(
    campaign: Campaign, sample: Sample, owners: Floats, seeded_posts: np.ndarray, uses: Floats
) -> Start:
    accounts = len(sample.account_hash)
    posts = np.bincount(sample.account, minlength=accounts)
    by_account = [np.bincount(sample.account[seeded_posts], use, accounts) for use in uses.T]
    hints = np.zeros((len(campaign.factions), accounts))
    if campaign.model:
        hints = _supervised_probabilities(campaign, sample, posts) >= SURE_HINT
    parts = (posts, sample.weight, normalized(np.array(by_account, float)), owners, hints)
    return Start(*(part.astype(np.float32) for part in parts))


def _supervised_probabilities(campaign: Campaign, sample: Sample, posts: np.ndarray) -> Floats:
    from ..supervised import starting_labels

    # The answer to an empty post is the mix that the model was trained on, which is taken out.
    empty = TermSets(np.empty(0, np.uint32), np.zeros(1, np.int32))
    logs = np.log(starting_labels(campaign, TermSets.join([sample.term_sets, empty])).clip(1e-9))
    sums = np.array(
        [np.bincount(sample.account, row, len(posts)) for row in (logs - logs[-1])[:-1].T]
    )
    return normalized(np.exp((sums - sums.max(axis=0)) / np.sqrt(posts)))
