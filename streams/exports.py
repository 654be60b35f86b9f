"""A replay's answers for each account and post, under the input's own ids."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..models.arrays import Indices
from ..models.methods.base import UNDECIDED
from .board import Board
from .events import Event, Skip
from .pseudonyms import Pseudonyms
from .state.partition import Partition
from .state.rows import RowKind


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

    def accounts(self, board: Board, partitions: list[Partition]) -> Iterator[AccountRow]:
        factions = [*board.campaign.factions, ""]
        unlisted = [
            np.bincount(
                p.holdings.owners[p.holdings.post_slots()], minlength=p.holdings.accounts.size
            )
            for p in partitions
        ]
        for _, authors in self._batches:
            keys, rows = self._pseudonyms.accounts(authors.tolist()), {}
            for partition, sizes in zip(partitions, unlisted, strict=True):
                found, owners = _first_of_each(partition.holdings.accounts.find(keys), sizes > 0)
                scoring = partition.scorings[board.newest.release.id]
                verdicts = scoring.model.judge(scoring.tallies.of_accounts(owners))
                columns = (
                    found,
                    authors[found],
                    verdicts.faction,
                    verdicts.confidence,
                    sizes[owners],
                )
                for at, author, faction, confidence, posts in _zipped(columns):
                    rows[at] = AccountRow(author, factions[faction], round(confidence, 4), posts)
                sizes[owners] = 0
            yield from (rows[at] for at in sorted(rows))

    def posts(self, board: Board, partitions: list[Partition]) -> Iterator[PostRow]:
        factions = [*board.campaign.factions, ""]
        unlisted = [p.holdings.rows["kind"] == RowKind.POST for p in partitions]
        for ids, authors in self._batches:
            accounts, rows = self._pseudonyms.accounts(authors.tolist()), {}
            keys = self._pseudonyms.posts(ids.tolist(), accounts)
            for partition, waiting in zip(partitions, unlisted, strict=True):
                found, slots = _first_of_each(partition.holdings.posts.find(keys), waiting)
                scoring = partition.scorings[board.newest.release.id]
                tallies = scoring.tallies.of_accounts(partition.holdings.owners[slots])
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
