"""Chooses the rows that an account loses when it has more than it may keep."""

import numpy as np

from ...models.primitives.arrays import Indices, run_starts
from ..ingest.rows import POST_HASH, RowKind

_NONE = np.empty(0, np.intp), np.empty(0, np.uint64)


class FullAccounts:
    """Remembers the slots of each account that is at its limit, which spares a search for them."""

    def __init__(self) -> None:
        self._held: dict[int, tuple[Indices, np.ndarray]] = {}  # Slots and ranks, by account slot.

    def __contains__(self, account_slot: int) -> bool:
        return account_slot in self._held

    def evicted(
        self, slots: Indices, rows: np.ndarray, account_slots: np.ndarray, limits: np.ndarray
    ) -> Indices:
        """Take the rows not yet remembered of accounts over their limits, and return what must go.

        An account keeps its close first, and then its rows with the lowest hashes.
        """
        ranks = rows[POST_HASH].astype(np.uint64) << np.uint64(48) | rows["key"] >> np.uint64(16)
        ranks[rows["kind"] == RowKind.CLOSE] = 0
        order, evicted = np.argsort(account_slots), []
        for own in np.split(order, run_starts(account_slots[order])[1:]):
            account, limit = int(account_slots[own[0]]), limits[own[0]]
            old_slots, old_ranks = self._held.get(account, _NONE)
            all_slots, all_ranks = (
                np.append(old_slots, slots[own]),
                np.append(old_ranks, ranks[own]),
            )
            kept, lost = np.split(np.argpartition(all_ranks, limit), [limit])
            self._held[account] = all_slots[kept], all_ranks[kept]
            evicted.append(all_slots[lost])
        return np.sort(np.concatenate(evicted))
