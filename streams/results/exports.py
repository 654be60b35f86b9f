"""A replay's answers for each account and post, under the input's own ids.

Rows come in the order in which the input first gave them.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from threading import Lock
from typing import NamedTuple

import numpy as np

from ...models.campaign.schema import Campaign
from ...models.correction.model import method_in
from ...models.measures.verdicts import UNDECIDED
from ...models.primitives.cores import in_threads
from ...models.primitives.strings import Strings
from ..state.partition import Partition
from ..training.model_version import LoadedModel
from .export_columns import MISSING, Column, Columns
from .input_ids import InputIds
from .partition_rows import Arrays, PartitionRows
from .reasons import Reasons
from .repost_graph import repost_edges

_CHUNK = 30_000  # Rows turned into Python's values at once, which bounds the memory.


class AccountRow(NamedTuple):
    """The verdict on one account."""

    account: str
    faction: str  # Empty if undecided.
    confidence: float
    posts: int


class PostRow(NamedTuple):
    """The verdict on one post."""

    id: str
    author: str
    faction: str
    confidence: float
    iteration: int | None


@dataclass(frozen=True)
class Exports:
    """Builds the tables of accounts and posts from partitions that the model has scored."""

    campaign: Campaign
    loaded: LoadedModel
    partitions: Sequence[Partition]
    ids: InputIds
    sources: Mapping[int, str]  # The handle behind each repost term.
    _finding: Lock = field(default_factory=Lock)

    def accounts(self, *, with_reasons: bool = True) -> Columns:
        """Return a row for each account that has a post."""
        model, names = self.loaded.model, self.loaded.version.names
        reasons = Reasons(self.campaign, method_in(model), names) if with_reasons else None
        authors, handles = self.ids.authors, self.ids.handles
        has_handle = handles.sizes > 0
        found = _in_input_order(in_threads(lambda p: p.accounts(has_handle, reasons), self._parts))
        shown = found["alias"] + has_handle[found["alias"]] * len(authors)
        handles = Strings.join([authors, handles])[shown].compacted()
        columns = {
            "account": Column(authors[found["alias"]].compacted()),
            "faction": self._factions(found["faction"]),
            "confidence": Column.of_probabilities(found["confidence"], 4),
            "posts": Column(found["posts"]),
            "handle": Column(handles),
        }
        for name, values in zip(self.campaign.factions, found["probabilities"].T, strict=True):
            columns[f"probability_{name}"] = Column.of_probabilities(values, 4)
        if reasons:
            texts = reasons.with_seed_accounts(found["reasons"], handles)
            texts[found["coded"]] = "coded"
            columns["reasons"] = Column.with_gaps(texts[given := texts != ""], given)
        columns["position"] = Column(found["position"].astype(float).round(3) + 0)  # Never -0.0.
        return columns

    def reposts(self) -> Columns:
        """Return a row for each pair of an account and a source that it reposts."""
        return repost_edges(self._parts, self.ids, self.sources)

    def posts(self) -> Columns:
        """Return a row for each post that is counted."""
        found = _in_input_order(in_threads(PartitionRows.posts, self._parts))
        iterations = np.where(found["faction"] == UNDECIDED, MISSING, found["iteration"])
        times = np.where(np.isfinite(found["time"]), found["time"], np.nan)
        return {
            "id": Column(self.ids.post_ids(found["place"])),
            "author": Column(self.ids.authors, found["alias"]),
            "faction": self._factions(found["faction"]),
            "confidence": Column.of_probabilities(found["confidence"], 3),
            "iteration": Column(np.arange(iterations.max(initial=0) + 1), iterations),
            "time": Column(times.astype("datetime64[s]")),
        }

    def account_rows(self) -> Iterator[AccountRow]:
        """Yield the accounts' verdicts one at a time."""
        rows = _rows(self.accounts(with_reasons=False), AccountRow._fields)
        return (AccountRow(account, faction or "", *rest) for account, faction, *rest in rows)

    def post_rows(self) -> Iterator[PostRow]:
        """Yield the posts' verdicts one at a time."""
        rows = _rows(self.posts(), PostRow._fields)
        return (PostRow(id, author, faction or "", *rest) for id, author, faction, *rest in rows)

    def _factions(self, numbers: np.ndarray) -> Column:
        names = np.array(self.campaign.faction_names, object)
        return Column(names, np.where(numbers == UNDECIDED, MISSING, numbers))

    @property
    def _parts(self) -> list[PartitionRows]:
        with self._finding:  # Both tables may be asked for at once.
            return self._found_parts

    @cached_property
    def _found_parts(self) -> list[PartitionRows]:
        model, version = self.loaded.model, self.loaded.version.id
        return [
            PartitionRows(p, held, model, p.scorings[version].tallies, len(self.campaign.factions))
            for p, held in zip(self.partitions, self.ids.held_by(self.partitions), strict=True)
        ]


def _in_input_order(parts: list[Arrays]) -> Arrays:
    """Join the partitions' rows, which have distinct places."""
    places = np.concatenate([part["place"] for part in parts])
    rows = np.full(places.max(initial=0) + 1, -1)
    rows[places] = np.arange(len(places))
    order, names = rows[rows >= 0], list(parts[0])

    def ordered(name: str) -> np.ndarray:
        return np.concatenate([part.pop(name) for part in parts]).take(order, axis=0)

    return dict(zip(names, in_threads(ordered, names), strict=True))


def _rows(columns: Columns, names: Sequence[str]) -> Iterator[tuple]:
    for start in range(0, columns[names[0]].size, _CHUNK):
        part = slice(start, start + _CHUNK)
        yield from zip(*(columns[name].take(part).cells() for name in names), strict=True)
