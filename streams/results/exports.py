"""A replay's answers for each account and post, under the input's own ids.

Rows come in the order in which the input first gave them.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ...models.campaign.schema import Campaign
from ...models.correction.model import CodedModel, method_in, own_columns
from ...models.discovery.explain import Graded
from ...models.measures.verdicts import UNDECIDED, PostVerdicts, Verdicts
from ...models.methods.base import ByAuthor, Placing
from ...models.primitives.cores import in_threads
from ..state.partition import Partition
from .cluster_view import LoadedModel
from .export_columns import MISSING, Column, Columns
from .input_ids import HeldPosts, InputIds
from .reasons import Reasons
from .repost_graph import repost_edges

_CHUNK = 30_000  # Rows judged at once, which bounds the memory.

Arrays = dict[str, np.ndarray]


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

    def accounts(self, *, with_reasons: bool = True) -> Columns:
        """Return a row for each account that has a post."""
        model, names = self.loaded.model, self.loaded.version.names
        reasons = Reasons(self.campaign, method_in(model), names) if with_reasons else None
        authors, handles = np.array(self.ids.authors, object), np.array(self.ids.handles, object)
        has_handle = (handles != "") & (handles != authors)
        found = self._in_input_order(partial(self._accounts, has_handle, reasons))
        handles = np.where(has_handle, handles, authors)[found["alias"]]
        columns = {
            "account": Column(authors[found["alias"]]),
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
        columns["position"] = Column(found["position"].astype(float).round(3))
        return columns

    def reposts(self) -> Columns:
        """Return a row for each pair of an account and a source that it reposts."""
        return repost_edges(self.partitions, self.ids, self.sources)

    def posts(self) -> Columns:
        """Return a row for each post that is counted."""
        found = self._in_input_order(self._posts)
        iterations = np.where(found["faction"] == UNDECIDED, MISSING, found["iteration"])
        times = np.where(np.isfinite(found["time"]), found["time"], np.nan)
        return {
            "id": Column(self.ids.post_ids(found["place"])),
            "author": Column(np.array(self.ids.authors, object), found["alias"]),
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

    @cached_property
    def _held(self) -> list[HeldPosts]:
        return in_threads(self.ids.held_by, self.partitions)

    def _in_input_order(self, rows_of: Callable[[Partition, HeldPosts], Arrays]) -> Arrays:
        """Join each partition's rows, which have distinct places."""
        pairs = zip(self.partitions, self._held, strict=True)
        parts = in_threads(lambda pair: rows_of(*pair), pairs)
        places = np.concatenate([part["place"] for part in parts])
        rows = np.full(places.max(initial=0) + 1, -1)
        rows[places] = np.arange(len(places))
        order, names = rows[rows >= 0], list(parts[0])

        def ordered(name: str) -> np.ndarray:
            return np.concatenate([part.pop(name) for part in parts]).take(order, axis=0)

        return dict(zip(names, in_threads(ordered, names), strict=True))

    def _accounts(
        self, has_handle: np.ndarray, reasons: Reasons | None, partition: Partition, held: HeldPosts
    ) -> Arrays:
        model, post_index = self.loaded.model, partition.post_index
        factions = len(self.campaign.factions)
        tallies = partition.scorings[self.loaded.version.id].tallies

        def judge(account_slots: np.ndarray) -> Arrays:
            sums = tallies.of_accounts(account_slots)
            verdicts, chances = model.judge(sums), np.full((len(sums), factions), np.nan)
            if isinstance(model, Graded):
                chances = model.probabilities(sums)
            answers = {"faction": verdicts.faction, "confidence": verdicts.confidence}
            answers["position"] = np.full(len(sums), np.nan)
            if isinstance(method := method_in(model), Placing):
                answers["position"] = method.positions(own_columns(model, sums, factions))[0]
            coded = (
                model.coded(sums) if isinstance(model, CodedModel) else np.zeros(len(sums), bool)
            )
            return answers | {"probabilities": chances, "coded": coded}

        size, authors = (
            post_index.accounts.size,
            post_index.account_slots[held.slots].astype(np.intp),
        )
        found = _in_chunks(judge, np.arange(size))
        found["posts"] = np.bincount(authors, minlength=size)
        found["place"] = np.full(size, np.iinfo(np.intp).max)
        np.minimum.at(found["place"], authors, held.places)
        # People change their handles, so that of the newest post is given.
        times = np.nan_to_num(post_index.rows["time"][held.slots], posinf=0)
        recency, newest = np.where(has_handle[held.aliases], times, -1), np.full(size, -1.0)
        np.maximum.at(newest, authors, recency)
        chosen = recency == newest[authors]
        found["alias"] = np.zeros(size, held.aliases.dtype)
        np.maximum.at(found["alias"], authors, held.aliases * chosen)
        if reasons:
            found["reasons"] = reasons.of_accounts(partition, found["faction"])
        rows = np.flatnonzero(found["posts"])
        return {name: values.take(rows, axis=0) for name, values in found.items()}

    def _posts(self, partition: Partition, held: HeldPosts) -> Arrays:
        model, post_index = self.loaded.model, partition.post_index
        tallies, method = partition.scorings[self.loaded.version.id].tallies, method_in(model)

        def judge(slots: np.ndarray) -> Arrays:
            sums = tallies.of_accounts(post_index.account_slots[slots])
            verdicts = model.judge_posts(tallies.evidence(slots), sums)
            return _answers(verdicts) | {"iteration": verdicts.iteration.astype(np.int16)}

        if isinstance(method, ByAuthor):
            everyone = np.arange(post_index.accounts.size)
            authors = _in_chunks(
                lambda some: _answers(model.judge(tallies.of_accounts(some))), everyone
            )

            def judge(slots: np.ndarray) -> Arrays:
                evidence = own_columns(model, tallies.evidence(slots), len(self.campaign.factions))
                rows = post_index.account_slots.take(slots)
                answers = {name: values.take(rows) for name, values in authors.items()}
                return answers | {"iteration": method.iterations(evidence).astype(np.int16)}

        times = post_index.rows["time"][held.slots]
        where = {"place": held.places, "alias": held.aliases, "time": times}
        return _in_chunks(judge, held.slots) | where


def _in_chunks(judge: Callable[[np.ndarray], Arrays], slots: np.ndarray) -> Arrays:
    parts = list(map(judge, np.array_split(slots, len(slots) // _CHUNK + 1)))
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _answers(verdicts: Verdicts | PostVerdicts) -> Arrays:
    return {"faction": verdicts.faction.astype(np.int8), "confidence": verdicts.confidence}


def _rows(columns: Columns, names: Sequence[str]) -> Iterator[tuple]:
    for start in range(0, columns[names[0]].size, _CHUNK):
        part = slice(start, start + _CHUNK)
        yield from zip(*(columns[name].take(part).cells() for name in names), strict=True)
