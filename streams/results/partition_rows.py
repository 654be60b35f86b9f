"""The answers for one partition's accounts and posts, as arrays that the exports join."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...models.correction.model import CodedModel, method_in, own_columns
from ...models.discovery.explain import Graded
from ...models.measures.verdicts import PostVerdicts, Verdicts
from ...models.methods.base import ByAuthor, Model, Placing
from ...models.primitives.arrays import Indices
from ..state.partition import Partition
from ..state.tallies import CHUNK, Tallies
from .input_ids import HeldPosts
from .reasons import Reasons

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class PartitionRows:
    """Judges what one partition holds. Each row has the `place` where the input first gave it."""

    partition: Partition
    held: HeldPosts
    model: Model
    tallies: Tallies
    factions: int

    def accounts(self, has_handle: np.ndarray, reasons: Reasons | None) -> Arrays:
        """Return a row for each account that has a post. `has_handle` is by alias."""
        post_index, held = self.partition.post_index, self.held
        size, authors = post_index.accounts.size, self._authors(held.slots)
        found = _in_chunks(self._described, np.arange(size))
        found["posts"] = np.bincount(authors, minlength=size)
        found["place"] = np.full(size, np.iinfo(np.intp).max)
        np.minimum.at(found["place"], authors, held.places)
        # People change their handles, so that of the newest post is given.
        times = np.nan_to_num(post_index.rows["time"][held.slots], posinf=0)
        recency, newest = np.where(has_handle[held.aliases], times, -1), np.full(size, -1.0)
        np.maximum.at(newest, authors, recency)
        found["alias"] = np.zeros(size, held.aliases.dtype)
        np.maximum.at(found["alias"], authors, held.aliases * (recency == newest[authors]))
        if reasons:
            found["reasons"] = reasons.of_accounts(self.partition, found["faction"])
        rows = np.flatnonzero(found["posts"])
        return {name: values.take(rows, axis=0) for name, values in found.items()}

    def posts(self) -> Arrays:
        """Return a row for each post."""
        held, method = self.held, method_in(self.model)
        times = self.partition.post_index.rows["time"][held.slots]
        where = {"place": held.places, "alias": held.aliases.astype(np.int32), "time": times}
        if isinstance(method, ByAuthor):
            return self._as_their_authors(method) | where
        return _in_chunks(self._by_themselves, held.slots) | where

    def _described(self, account_slots: Indices) -> Arrays:
        model, sums = self.model, self.tallies.of_accounts(account_slots)
        verdicts, unknown = model.judge(sums), np.full((len(sums), self.factions), np.nan)
        found = {
            "faction": verdicts.faction,
            "confidence": verdicts.confidence,
            "probabilities": model.probabilities(sums) if isinstance(model, Graded) else unknown,
            "position": unknown[:, 0],
            "coded": np.zeros(len(sums), bool),
        }
        if isinstance(method := method_in(model), Placing):
            found["position"] = method.positions(own_columns(model, sums, self.factions))[0]
        if isinstance(model, CodedModel):
            found["coded"] = model.coded(sums)
        return found

    def _by_themselves(self, slots: Indices) -> Arrays:
        sums = self.tallies.of_accounts(self._authors(slots))
        verdicts = self.model.judge_posts(self.tallies.evidence(slots), sums)
        return _answers(verdicts) | {"iteration": verdicts.iteration.astype(np.int16)}

    def _as_their_authors(self, method: ByAuthor) -> Arrays:
        def judged(account_slots: Indices) -> Arrays:
            return _answers(self.model.judge(self.tallies.of_accounts(account_slots)))

        def iterations(slots: Indices) -> Arrays:
            evidence = own_columns(self.model, self.tallies.evidence(slots), self.factions)
            return {"iteration": method.iterations(evidence).astype(np.int16)}

        accounts = _in_chunks(judged, np.arange(self.partition.post_index.accounts.size))
        authors = self._authors(self.held.slots)
        found = {name: values.take(authors) for name, values in accounts.items()}
        return found | _in_chunks(iterations, self.held.slots)

    def _authors(self, slots: Indices) -> Indices:
        return self.partition.post_index.account_slots.take(slots).astype(np.intp)


def _in_chunks(judge: Callable[[Indices], Arrays], slots: Indices) -> Arrays:
    parts = list(map(judge, np.array_split(slots, len(slots) // CHUNK + 1)))
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _answers(verdicts: Verdicts | PostVerdicts) -> Arrays:
    return {"faction": verdicts.faction.astype(np.int8), "confidence": verdicts.confidence}
