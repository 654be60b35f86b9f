"""Numbers 64-bit hashes in bulk, in about 25 bytes each where a dictionary takes 100."""

import secrets

import numpy as np
from numpy.typing import NDArray

from .arrays import Indices, grown

ABSENT = -1
Keys = NDArray[np.uint64]


class HashIndex:
    """Gives each 64-bit key a small number, its slot, by which arrays can be indexed.

    It is a hash table with linear probing. No key may be zero, which marks a free slot.
    """

    def __init__(self) -> None:
        self.size = 0  # One more than the highest slot given out.
        self.keys = np.zeros(1, np.uint64)  # By slot.
        self._free: list[int] = []
        self._multiplier = np.uint64(secrets.randbits(64) | 1)  # So no input can force collisions.
        self._rebuild(0)

    def find(self, keys: Keys) -> Indices:
        """Return each key's slot, or ABSENT."""
        places = self._homes(keys)
        slots = self._table.take(places).astype(np.intp)
        waiting = other = self._clashes(slots, keys)
        while len(waiting):
            places, keys = places.take(other) + 1, keys.take(other)
            slots[waiting] = found = self._table.take(places, mode="wrap")
            waiting = waiting.take(other := self._clashes(found, keys))
        return slots

    def assign(self, keys: Keys) -> Indices:
        """Return each key's slot, giving an absent key a freed one or else the next in turn."""
        slots = self.find(keys)
        absent = np.flatnonzero(slots == ABSENT)
        if not len(absent):
            return slots
        new, inverse = np.unique(keys.take(absent), return_inverse=True)
        if 5 * (self._used + len(new)) > 2 * len(self._table):
            self._rebuild(len(new))
        reused = [self._free.pop() for _ in range(min(len(new), len(self._free)))]
        unused = np.arange(self.size, self.size + len(new) - len(reused))
        given = np.concatenate([np.array(reused, np.intp), unused])
        self.size += len(unused)
        self.keys = grown(self.keys, self.size)
        self.keys[given], slots[absent] = new, given[inverse]
        self._enter(given)
        return slots

    def free(self, slots: Indices) -> None:
        """Forget the keys in these slots, so that the slots can be given out again.

        Their places in the table stay taken until it is rebuilt, so probes still pass them.
        """
        self.keys[slots] = 0
        self._free += slots.tolist()

    def _clashes(self, slots: np.ndarray, keys: Keys) -> Indices:
        return np.flatnonzero((slots != ABSENT) & (self.keys.take(slots) != keys))

    def _homes(self, keys: Keys) -> Indices:
        shift = np.uint64(65 - len(self._table).bit_length())
        return (keys * self._multiplier >> shift).view(np.intp)

    def _enter(self, slots: Indices) -> None:
        self._used += len(slots)
        table, places = self._table, self._homes(self.keys.take(slots))
        while len(slots):
            empty = np.flatnonzero(table.take(places) == ABSENT)
            table[places.take(empty)] = slots.take(empty)
            beaten = np.flatnonzero(table.take(places) != slots)
            slots, places = slots.take(beaten), (places.take(beaten) + 1) & (len(table) - 1)

    def _rebuild(self, coming: int) -> None:
        live = np.flatnonzero(self.keys[: self.size])
        self._table = np.full(2 ** (3 * (len(live) + coming) + 1000).bit_length(), ABSENT, np.int32)
        self._used = 0
        self._enter(live)
