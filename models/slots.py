"""Numbers 64-bit keys in bulk, in 12 bytes each where a dictionary takes about 100."""

import numpy as np
from numpy.typing import NDArray

from .arrays import Indices

ABSENT = -1
Keys = NDArray[np.uint64]


class _Run:
    """Sorted keys with their slots. A removed key stays, as ABSENT, until the next merge."""

    def __init__(self) -> None:
        self.keys = np.empty(0, np.uint64)
        self.slots = np.empty(0, np.int32)

    def locate(self, keys: Keys) -> tuple[Indices, Indices]:
        """The positions of the keys that are here: in `keys`, and in this run."""
        here = np.searchsorted(self.keys, keys)
        inside = np.flatnonzero(here < len(self.keys))
        found = inside[self.keys[here[inside]] == keys[inside]]
        return found, here[found]

    def insert(self, keys: Keys, slots: np.ndarray) -> None:
        places = np.searchsorted(self.keys, keys)
        self.keys = np.insert(self.keys, places, keys)
        self.slots = np.insert(self.slots, places, slots)

    def purge(self) -> None:
        live = self.slots != ABSENT
        self.keys, self.slots = self.keys[live], self.slots[live]


class Slots:
    """New keys go to a short run, so that adding a batch does not copy all the others."""

    def __init__(self) -> None:
        self.size = 0  # One more than the highest slot given out.
        self._old, self._new = _Run(), _Run()
        self._free: list[int] = []

    def find(self, keys: Keys) -> Indices:
        slots = np.full(len(keys), ABSENT, np.intp)
        for run in (self._old, self._new):
            found, here = run.locate(keys)
            slots[found] = run.slots[here]
        return slots

    def assign(self, keys: Keys) -> Indices:
        """Like `find`, but absent keys get a slot. The keys are sorted and distinct."""
        slots = self.find(keys)
        absent = np.flatnonzero(slots == ABSENT)
        if not len(absent):
            return slots
        reused = [self._free.pop() for _ in range(min(len(absent), len(self._free)))]
        unused = np.arange(self.size, self.size + len(absent) - len(reused))
        self.size += len(unused)
        slots[absent] = np.concatenate([np.array(reused, np.intp), unused])
        self._new.insert(keys[absent], slots[absent])
        if len(self._new.keys) > max(4096, len(self._old.keys) // 16):
            self._old.purge()
            self._new.purge()
            self._old.insert(self._new.keys, self._new.slots)
            self._new = _Run()
        return slots

    def remove(self, keys: Keys) -> None:
        """The keys are distinct and present."""
        self._free += self.find(keys).tolist()
        for run in (self._old, self._new):
            run.slots[run.locate(keys)[1]] = ABSENT
