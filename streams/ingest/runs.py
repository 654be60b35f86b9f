"""Cuts a replay's prepared batches into packs, in the same places however the batches were cut."""

from collections.abc import Iterator
from itertools import count

import numpy as np
from msgspec.structs import replace

from ...models.text.term_sets import TermSets
from .packs import Pack
from .prepared import Prepared
from .rows import by_partition, join_rows

# Rows divided among the partitions at once. It decides the order in which sums are made.
RUN_ROWS = 120_000

Delivery = tuple[int, Pack, TermSets]  # A partition, a pack with no text, and the pack's terms.


class Runs:
    """Holds rows until there are enough for a run."""

    def __init__(self, partitions: int) -> None:
        self._partitions = partitions
        self._waiting: list[tuple[np.ndarray, TermSets]] = []
        self._rows, self._notes = 0, count()  # How many have been given out.

    @property
    def many(self) -> bool:
        """Whether more than one run has been given out."""
        return self._rows > RUN_ROWS

    def add(self, batch: Prepared) -> Iterator[Delivery]:
        """Yield the batch's notes, and the packs of each run that it completes."""
        if notes := [replace(note, position=next(self._notes)) for note in batch.notes]:
            yield 0, Pack.of_notes(notes), TermSets.join([])
        self._waiting.append((batch.rows, batch.term_sets))
        if (waiting := sum(len(rows) for rows, _ in self._waiting)) >= RUN_ROWS:
            yield from self._first(waiting - waiting % RUN_ROWS)

    def flush(self) -> Iterator[Delivery]:
        """Yield the packs of the rows that still wait."""
        return self._first(sum(len(rows) for rows, _ in self._waiting))

    def _first(self, end: int) -> Iterator[Delivery]:
        rows = join_rows([rows for rows, _ in self._waiting])
        term_sets = TermSets.join([term_sets for _, term_sets in self._waiting])
        for start in range(0, end, RUN_ROWS):
            for number, members in by_partition(rows[start:end][:RUN_ROWS], self._partitions):
                members += start
                where = np.zeros(len(members), np.int32), self._rows + members
                yield number, Pack(rows.take(members), *where), term_sets.take(members)
        rest = np.arange(end, len(rows))
        self._waiting, self._rows = [(rows.take(rest), term_sets.take(rest))], self._rows + end
