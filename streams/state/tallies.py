"""Each post's evidence, summed by account, and a running total over the accounts."""

from collections.abc import Callable

import numpy as np

from ...models.primitives.arrays import Floats, Indices, grown
from .post_index import PostIndex

CHUNK = 30_000  # Rows worked on at once, which bounds both memory and pauses.
DUST = 1e-6


class Tallies:
    """Evidence is set, never added, so scoring a post again changes nothing."""

    def __init__(
        self, post_index: PostIndex, width: int, summarise: Callable[[Floats], Floats]
    ) -> None:
        """`summarise` turns accounts' tallies into the rows whose total is wanted."""
        self._post_index = post_index
        self._summarise = summarise
        self._evidence = np.zeros((0, width), np.float16)
        self._tallies = np.zeros((0, width))
        self._total: Floats | None = None
        self._changed: list[tuple[np.ndarray, Floats]] = []  # Accounts, and their tallies before.

    def evidence(self, slots: np.ndarray) -> Floats:
        """Return the evidence of the posts in these slots."""
        self._evidence = grown(self._evidence, self._post_index.posts.size)
        return self._evidence.take(slots, axis=0).astype(np.float64)

    def of_accounts(self, account_slots: np.ndarray) -> Floats:
        """Return the tallies of the accounts in these slots."""
        self._tallies = grown(self._tallies, self._post_index.accounts.size)
        return self._tallies.take(account_slots, axis=0)

    def set(self, slots: Indices, evidence: Floats | None) -> None:
        """None takes the slots' evidence back."""
        if not len(slots):
            return
        self._evidence = grown(self._evidence, self._post_index.posts.size)
        old = self._evidence.take(slots, axis=0)
        new = np.zeros_like(old) if evidence is None else evidence.astype(np.float16)
        self._evidence[slots] = new
        change = new.astype(np.float64)
        if old.view(np.uint16).any():
            change -= old
        account_slots, places = np.unique(
            self._post_index.account_slots.take(slots), return_inverse=True
        )
        before = self.of_accounts(account_slots)
        after = before + np.column_stack([np.bincount(places, column) for column in change.T])
        self._tallies[account_slots] = after
        if self._total is not None:
            self._changed.append((account_slots, before))
            if sum(len(changed) for changed, _ in self._changed) > CHUNK // 2:
                self.total()

    def total(self) -> Floats:
        """Worked out in full once, and from then on by the accounts that have changed."""
        if self._total is None:
            account_slots = np.arange(self._post_index.accounts.size)
            chunks = np.array_split(account_slots, len(account_slots) // CHUNK + 1)
            self._total = np.sum([self._sum(self.of_accounts(chunk)) for chunk in chunks], axis=0)
        elif self._changed:
            account_slots, before = map(np.concatenate, zip(*self._changed, strict=True))
            account_slots, first = np.unique(account_slots, return_index=True)
            before, self._changed = before[first], []
            self._total += self._sum(self.of_accounts(account_slots), before[before.any(axis=1)])
        return without_dust(self._total)  # pyright: ignore

    def _sum(self, added: Floats, removed: Floats | None = None) -> Floats:
        """Both are summarised in one call, since each call has a fixed cost."""
        tallies = added if removed is None else np.concatenate([added, removed])
        signs = np.where(np.arange(len(tallies)) < len(added), 1.0, -1.0)
        return signs @ self._summarise(tallies)


def without_dust(sums: Floats) -> Floats:
    """Adding and subtracting the same ballots need not give exactly zero."""
    return np.where(np.abs(sums) < DUST, 0, sums)
