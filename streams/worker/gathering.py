"""Decodes runs of records, and gathers their events until they are worth a batch."""

from collections.abc import Callable, Iterator
from itertools import accumulate

import numpy as np
from aiokafka import TopicPartition

from ...models.primitives.arrays import places_in_runs, ranges
from ..ingest.events import Event, Skip
from ..ingest.formats import decode_records
from ..ingest.packs import Batch, Pack, Packer
from ..ingest.repairs import repaired
from .aiokafka_internals import Run
from .dead_letters import Letter, dead_letters
from .losses import POSITION_BITS, origin_of

MOST_ITEMS = 20_000  # Enough to make the fixed cost of each pack small.
CACHED_ITEMS = 1000  # Few enough to be still in the processor's cache when they are made into rows.


class Gathering:
    """Holds what some records of the posts topic gave, until it is sent."""

    def __init__(self, packer: Packer, posts_epoch: int, now: Callable[[], float]) -> None:
        self.records = 0
        self.letters: list[list[Letter]] = []  # For each broken record.
        self.ends: dict[TopicPartition, int] = {}  # The offset after each partition's last record.
        self._packer, self._posts_epoch, self._now = packer, posts_epoch, now
        self._wholes: list[Pack] = []
        self._room = MOST_ITEMS
        self._items: list[Event | Skip] = []  # These and the next two are of the latest runs alone.
        self._counts: list[int] = []  # How many of the items each record gave.
        self._stretches: list[tuple[int, int, int, float]] = []  # Of consecutive offsets.

    @property
    def full(self) -> bool:
        """Whether there is enough for a batch."""
        return self._room <= 0

    def add(self, run: Run) -> Run | None:
        """Decode a run's records. Return those for which there is no room."""
        room = min(self._room, CACHED_ITEMS - len(self._items))
        items, counts = decode_records(run.values[:room], room)
        offsets = run.offsets[: len(counts)]
        if Skip in map(type, items):
            self.letters += _letters(run, items, counts)
        if isinstance(offsets, range):
            self._stretches.append((run.place.partition, offsets[0], len(offsets), run.stored))
        else:
            self._stretches += [(run.place.partition, offset, 1, run.stored) for offset in offsets]
        self._items += items
        self._counts += counts
        self.records += len(counts)
        self.ends[run.place] = offsets[-1] + 1
        self._room -= len(items)
        if len(self._items) >= CACHED_ITEMS:
            self._condense()
        if values := run.values[len(counts) :]:
            return run._replace(offsets=run.offsets[len(counts) :], values=values)
        return None

    def packs(self) -> Iterator[tuple[int, Pack]]:
        """Yield the packs of all that was added, with their partitions."""
        if self._items:
            self._condense()
        return self._packer.divide(self._wholes)

    def _condense(self) -> None:
        """Expiry counts from arrival, so only a broker's own time is believed."""
        partitions, firsts, sizes, stored = map(np.array, zip(*self._stretches, strict=True))
        stretches, offsets = np.repeat(np.arange(len(sizes)), sizes), ranges(firsts, sizes)
        positions = offsets.astype(np.int64) << POSITION_BITS
        if len(self._items) > len(self._counts):
            sources = np.repeat(np.arange(len(self._counts)), self._counts)
            stretches, positions = stretches[sources], positions[sources] | places_in_runs(sources)
        origins = origin_of(self._posts_epoch, 0) + partitions[stretches]
        arrivals = np.minimum(stored, self._now())[stretches]
        batch = Batch(repaired(self._items), origins, positions, arrivals)
        self._wholes.append(self._packer.whole(batch))
        self._items, self._counts, self._stretches = [], [], []


def _letters(run: Run, items: list[Event | Skip], counts: list[int]) -> Iterator[list[Letter]]:
    if not any(type(item) is Skip and item.broken for item in items):
        return
    for index, end in enumerate(accumulate(counts)):
        own = items[end - counts[index] : end]
        if skips := [item for item in own if type(item) is Skip and item.broken]:
            origin = f"{run.place.topic}:{run.place.partition}:{run.offsets[index]}"
            yield list(dead_letters(run.values[index], origin, skips))
