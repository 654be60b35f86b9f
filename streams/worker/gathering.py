"""Decodes runs of records, and gathers their events until they are worth a batch."""

from collections.abc import Iterator
from itertools import accumulate

import numpy as np
from aiokafka import TopicPartition

from ...models.primitives.arrays import places_in_runs, ranges
from ..ingest.events import Event, Skip
from ..ingest.formats import decode_records
from ..ingest.packs import Batch
from ..ingest.repairs import repaired
from .aiokafka_internals import Run
from .dead_letters import Letter, dead_letters
from .losses import POSITION_BITS, origin_of

MOST_ITEMS = 20_000  # Enough to make the fixed cost of each pack small.


class Gathering:
    """Holds what some records of the posts topic gave, until it is sent."""

    def __init__(self) -> None:
        self.records = 0
        self.letters: list[list[Letter]] = []  # For each broken record.
        self.ends: dict[TopicPartition, int] = {}  # The offset after each partition's last record.
        self._items: list[Event | Skip] = []
        self._counts: list[int] = []  # How many of the items each record gave.
        self._stretches: list[tuple[int, int, int, float]] = []  # Of consecutive offsets.

    @property
    def full(self) -> bool:
        """Whether there is enough for a batch."""
        return len(self._items) >= MOST_ITEMS

    def add(self, run: Run) -> Run | None:
        """Decode a run's records. Return those for which there is no room."""
        room = MOST_ITEMS - len(self._items)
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
        if values := run.values[len(counts) :]:
            return run._replace(offsets=run.offsets[len(counts) :], values=values)
        return None

    def batch(self, posts_epoch: int, now: float) -> Batch:
        """Return the items. Expiry counts from arrival, so only a broker's own time is believed."""
        partitions, firsts, sizes, stored = map(np.array, zip(*self._stretches, strict=True))
        stretches, offsets = np.repeat(np.arange(len(sizes)), sizes), ranges(firsts, sizes)
        positions = offsets.astype(np.int64) << POSITION_BITS
        if len(self._items) > self.records:
            sources = np.repeat(np.arange(self.records), self._counts)
            stretches, positions = stretches[sources], positions[sources] | places_in_runs(sources)
        origins = origin_of(posts_epoch, 0) + partitions
        return Batch(
            repaired(self._items), origins[stretches], positions, np.minimum(stored, now)[stretches]
        )


def _letters(run: Run, items: list[Event | Skip], counts: list[int]) -> Iterator[list[Letter]]:
    if not any(type(item) is Skip and item.broken for item in items):
        return
    for index, end in enumerate(accumulate(counts)):
        own = items[end - counts[index] : end]
        if skips := [item for item in own if type(item) is Skip and item.broken]:
            origin = f"{run.place.topic}:{run.place.partition}:{run.offsets[index]}"
            yield list(dead_letters(run.values[index], origin, skips))
