"""A replay's answers for each account and post, under the input's own ids."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...models.measures.verdicts import UNDECIDED
from ...models.primitives.arrays import Indices
from ..ingest.events import Event, Skip
from ..ingest.pseudonyms import Pseudonyms
from ..ingest.rows import RowKind
from ..state.partition import Partition
from .cluster_view import ClusterView


class AccountRow(NamedTuple):
    account: str
    faction: str  # Empty if undecided.
    confidence: float
    posts: int


class PostRow(NamedTuple):
    id: str
    author: str
    faction: str
    confidence: float
    iteration: int | None


class Names:
    """Rows come out in the order in which the input first named them."""

    def __init__(self, pseudonyms: Pseudonyms) -> None:
        self._pseudonyms = pseudonyms
        self._batches: list[tuple[np.ndarray, np.ndarray]] = []

    def remember(self, items: Sequence[Event | Skip]) -> None:
        posts = [item for item in items if isinstance(item, Event) and item.kind == "post"]
        text = np.dtypes.StringDType()  # A quarter of the memory of Python's strings.
        ids, authors = [post.id for post in posts], [post.author for post in posts]
        self._batches.append((np.array(ids, text), np.array(authors, text)))

    def accounts(self, view: ClusterView, partitions: list[Partition]) -> Iterator[AccountRow]:
        factions = [*view.campaign.factions, ""]
        unlisted = [
            np.bincount(
                p.post_index.account_slots[p.post_index.post_slots()],
                minlength=p.post_index.accounts.size,
            )
            for p in partitions
        ]
        for _, authors in self._batches:
            keys, rows = self._pseudonyms.accounts(authors.tolist()), {}
            for partition, sizes in zip(partitions, unlisted, strict=True):
                found, account_slots = _first_of_each(
                    partition.post_index.accounts.find(keys), sizes > 0
                )
                scoring = partition.scorings[view.newest.version.id]
                verdicts = scoring.model.judge(scoring.tallies.of_accounts(account_slots))
                columns = (
                    found,
                    authors[found],
                    verdicts.faction,
                    verdicts.confidence,
                    sizes[account_slots],
                )
                for at, author, faction, confidence, posts in _zipped(columns):
                    rows[at] = AccountRow(author, factions[faction], round(confidence, 4), posts)
                sizes[account_slots] = 0
            yield from (rows[at] for at in sorted(rows))

    def posts(self, view: ClusterView, partitions: list[Partition]) -> Iterator[PostRow]:
        factions = [*view.campaign.factions, ""]
        unlisted = [p.post_index.rows["kind"] == RowKind.POST for p in partitions]
        for ids, authors in self._batches:
            accounts, rows = self._pseudonyms.accounts(authors.tolist()), {}
            keys = self._pseudonyms.posts(ids.tolist(), accounts)
            for partition, waiting in zip(partitions, unlisted, strict=True):
                found, slots = _first_of_each(partition.post_index.posts.find(keys), waiting)
                scoring = partition.scorings[view.newest.version.id]
                tallies = scoring.tallies.of_accounts(partition.post_index.account_slots[slots])
                verdicts = scoring.model.judge_posts(scoring.tallies.evidence(slots), tallies)
                answers = verdicts.faction, verdicts.confidence, verdicts.iteration
                columns = found, ids[found], authors[found], *answers
                for at, post, author, faction, confidence, iteration in _zipped(columns):
                    when = None if faction == UNDECIDED else iteration
                    rows[at] = PostRow(post, author, factions[faction], round(confidence, 3), when)
                waiting[slots] = False
            yield from (rows[at] for at in sorted(rows))


def _first_of_each(slots: Indices, wanted: np.ndarray) -> tuple[Indices, Indices]:
    present = np.flatnonzero(slots >= 0)
    present = present[wanted[slots[present]]]
    slots, first = np.unique(slots[present], return_index=True)
    return present[first], slots


def _zipped(columns: Sequence[np.ndarray]) -> Iterator[tuple]:
    return zip(*(column.tolist() for column in columns), strict=True)
