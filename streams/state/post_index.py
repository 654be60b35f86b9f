"""Which posts a partition holds. The answer is the same in whatever order rows are merged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...models.primitives.arrays import Indices, distinct, grown
from ...models.primitives.hash_index import ABSENT, HashIndex
from ..ingest.rows import (
    CONTENT,
    ROW,
    RowKind,
    best_of_each,
    effective_times,
    is_dated,
    join_rows,
)
from .account_cap import FullAccounts

ACCOUNT_CAP = 10_000  # Posts and deletes together.


@dataclass(frozen=True)
class Merged:
    """Tells what merging some rows changed in the index."""

    won: Indices  # The rows given that are now held.
    slots: Indices  # Where each of those is.
    vacated: Indices  # Slots whose earlier post is gone. One may hold a new post already.


class PostIndex:
    """Keeps the winning copy of every post in memory, each in a numbered slot."""

    def __init__(self, seed_handles: Sequence[int] = ()) -> None:
        self.seed_ranks = {handle: ~rank for rank, handle in enumerate(seed_handles)}
        self.rows = np.zeros(0, ROW)  # By slot.
        self.account_slots = np.zeros(0, np.int32)  # By slot: the slot of the row's account.
        self.posts, self.accounts = HashIndex(), HashIndex()
        self.counted = self.duplicate = self.dated = 0
        self.digest = 0  # Of the posts held, whatever their order.
        self._sizes = np.zeros(0, np.int32)
        self._closed = np.zeros(0, bool)
        self._full = FullAccounts()
        self._period: tuple[float, float] | None = np.inf, -np.inf  # None until it is worked out.
        self._oldest = np.inf

    def merge(self, rows: np.ndarray) -> Merged:
        """Take in rows, applying the rules for copies, deletes, closes and the account cap."""
        slots = self.posts.assign(rows["key"].copy())
        self.rows = grown(self.rows, self.posts.size)
        self.account_slots = grown(self.account_slots, self.posts.size)
        taken = self.rows["key"][slots] != 0
        held = distinct(slots[taken])
        before = self.rows.take(held)
        winners, best = best_of_each(join_rows([before, rows]), self.seed_ranks)
        slots = np.append(held, slots).take(winners)
        fresh = np.append(np.zeros(len(held), bool), ~taken).take(winners)
        self.account_slots[slots[fresh]] = self._admit(best["account"][fresh])
        self._count(before, -1)
        self._count(best, +1)
        self.rows.put(slots, best)
        self._closed[self.account_slots[slots[best["kind"] == RowKind.CLOSE]]] = True
        evicted = self._over_the_limit(slots[fresh])
        self._remove(evicted)
        incoming = winners >= len(held)
        won = incoming & ~np.isin(slots, evicted)
        vacated = distinct(np.concatenate([slots[incoming & ~fresh], evicted]))
        return Merged(winners[won] - len(held), slots[won], vacated)

    def expire(self, cutoff: float) -> tuple[Indices, NDArray[np.uint64]]:
        """Remove what arrived before the cutoff, and return its slots and keys. Closes stay."""
        if cutoff <= self._oldest:
            return np.empty(0, np.intp), np.empty(0, np.uint64)
        rows = self.rows[: self.posts.size]
        mortal = (rows["key"] != 0) & (rows["kind"] != RowKind.CLOSE)
        old = rows["arrived"] < cutoff
        self._oldest = rows["arrived"][mortal & ~old].min(initial=np.inf)
        slots = np.flatnonzero(mortal & old)
        keys = rows["key"][slots]
        self._remove(slots)
        self._full = FullAccounts()
        return slots, keys

    def current(self, rows: np.ndarray) -> tuple[Indices, Indices]:
        """Return the positions and slots of those rows that are the very copy held."""
        slots = self.posts.find(rows["key"])
        same = (slots != ABSENT) & (rows["kind"] != RowKind.STUB)
        if same.any():
            held = self.rows.take(slots)
            for name in CONTENT:
                same &= held[name] == rows[name]
        positions = np.flatnonzero(same)
        return positions, slots.take(positions)

    def post_slots(self) -> Indices:
        """Return the slots that hold posts, as against deletes, closes or nothing."""
        return np.flatnonzero(self.rows["kind"][: self.posts.size] == RowKind.POST)

    @property
    def latest(self) -> float:
        """The time of the newest post whose own date is believable."""
        return self._dated_period()[1]

    @property
    def earliest(self) -> float:
        """The time of the oldest such post."""
        return self._dated_period()[0]

    def _dated_period(self) -> tuple[float, float]:
        if self._period is None:
            self._period = _period_of(_believable_times(self.rows[: self.posts.size]))
        return self._period

    def _admit(self, accounts: NDArray[np.uint64]) -> Indices:
        account_slots = self.accounts.assign(accounts)
        self._sizes = grown(self._sizes, self.accounts.size)
        self._closed = grown(self._closed, self.accounts.size)
        np.add.at(self._sizes, account_slots, np.int32(1))
        return account_slots

    def _over_the_limit(self, fresh: Indices) -> Indices:
        account_slots = self.account_slots[fresh]
        over = self._sizes[account_slots] > self._limits(account_slots)
        if not len(slots := fresh[over]):
            return slots
        if unknown := [a for a in distinct(account_slots[over]).tolist() if a not in self._full]:
            theirs = np.isin(self.account_slots[: self.posts.size], unknown, kind="table")
            slots = distinct(np.append(slots, np.flatnonzero(theirs)))
            slots = slots[self.rows["key"][slots] != 0]
        account_slots = self.account_slots[slots]
        limits = self._limits(account_slots)
        return self._full.evicted(slots, self.rows.take(slots), account_slots, limits)

    def _limits(self, account_slots: np.ndarray) -> np.ndarray:
        return np.where(self._closed[account_slots], 1, ACCOUNT_CAP)

    def _remove(self, slots: Indices) -> None:
        if not len(slots):
            return
        rows, account_slots = self.rows.take(slots), self.account_slots[slots]
        self._count(rows, -1)
        self.posts.free(slots)
        self.rows[slots] = 0
        np.subtract.at(self._sizes, account_slots, 1)
        self.accounts.free(distinct(account_slots[self._sizes[account_slots] == 0]))

    def _count(self, rows: np.ndarray, sign: int) -> None:
        if not len(rows):
            return
        posts, times = rows["kind"] == RowKind.POST, _believable_times(rows)
        self.counted += sign * int(posts.sum())
        self.duplicate += sign * int((np.maximum(rows["copies"][posts], 1) - 1).sum())
        self.dated += sign * len(times)
        content = rows["key"] ^ rows["time"].view(np.uint64)
        for name in ("digest", "region", "handle"):
            content *= 2 * rows[name].astype(np.uint64) + 1
            content ^= content >> 32
        self.digest = (self.digest + sign * int(content[posts].sum())) % 2**64
        self._oldest = min(self._oldest, rows["arrived"].min())
        if self._period and len(times):
            first, last = _period_of(times)
            if sign > 0:
                self._period = min(first, self._period[0]), max(last, self._period[1])
            elif first <= self._period[0] or last >= self._period[1]:
                self._period = None


def _period_of(times: NDArray[np.float64]) -> tuple[float, float]:
    return float(times.min(initial=np.inf)), float(times.max(initial=-np.inf))


def _believable_times(rows: np.ndarray) -> NDArray[np.float64]:
    return effective_times(rows)[is_dated(rows) & (rows["kind"] == RowKind.POST)]
