"""The stored form of a partition: one entry for each pack, or for a merged run of packs.

An entry is written whole under the offsets that it covers, so writing it twice is harmless. It
is removed only after a wider one covers it, so no crash or stray late write can leave a hole.
An entry too large for one Kafka record is stored in parts, which count once part 0 is stored.
"""

import struct
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, Protocol

import numpy as np
from msgspec import Struct, field

from ...models.primitives import codec
from ...models.primitives.arrays import run_starts
from ...models.text.term_sets import TermSets
from ..ingest.rows import join_rows
from .progress import Progress

MERGED_BYTES = 512 * 1024
MERGE_FACTOR = 8
PART_BYTES = 4 * 2**20  # With one more post of the greatest length, a part still fits a record.
_KEY = struct.Struct(">QQ")

Write = tuple[bytes, bytes | None]  # A key, and its new value or None to remove it.


class Store(Protocol):
    """Gives stored values by key, as a table or a dictionary does."""

    def get(self, key: bytes) -> bytes | None:
        """Return the value stored under a key, or None."""
        ...


class Span(NamedTuple):
    """Names the offsets of the first and last packs that an entry covers."""

    first: int
    last: int
    part: int = 0

    @classmethod
    def of_key(cls, key: bytes) -> Span:
        """Read the span that a stored key names."""
        return cls(*_KEY.unpack_from(key), part=int.from_bytes(key[_KEY.size :]))  # pyright: ignore

    @property
    def key(self) -> bytes:
        """The key of the span's entry. Keys sort as spans do."""
        return _KEY.pack(self.first, self.last) + (self.part.to_bytes(2) if self.part else b"")


class Entry(Struct):
    """Holds the rows and terms that a run of packs left, without their text."""

    rows: np.ndarray
    term_sets: TermSets = field(name="bags")
    progress: Progress  # As it stood after the entry's last pack.
    expired: int = 0

    def in_parts(self) -> list[Entry]:
        """Cut the entry by its encoded size, in the same places on every worker."""
        terms = self.term_sets
        if self.rows.nbytes + terms.sizes.nbytes + terms.terms.nbytes <= PART_BYTES:
            return [self]
        fixed = self.rows.itemsize + terms.sizes.itemsize
        ends = np.cumsum(fixed + terms.terms.itemsize * terms.sizes.astype(np.int64))
        groups = np.split(np.arange(len(ends)), run_starts(ends // PART_BYTES)[1:])
        return [Entry(self.rows.take(rows), terms.take(rows), self.progress) for rows in groups]


class Ledger:
    """Reads and changes a partition's entries.

    Changes queue in `writes`. The runner stores them, in order, before anything is read.
    """

    def __init__(self, store: Store) -> None:
        self.writes: list[Write] = []
        self.next_offset = 0
        self._store = store
        self._sizes: dict[Span, int] = {}

    def open(self, keys: list[bytes], whole_from: int = 0) -> Iterator[Entry]:
        """Yield the stored entries in order, and discard those that a wider one covers.

        Entries before `whole_from` were written while the ledger was being lost, so may have holes.
        """
        for span in sorted(map(Span.of_key, keys), key=_widest_first):
            if span._replace(part=0) not in self._sizes:
                if span.last < self.next_offset:
                    self.writes.append((span.key, None))
                if span.last < self.next_offset or span.part:
                    continue
            if span.first > self.next_offset and span.last >= whole_from:
                raise codec.DamagedDataError(f"the ledger lacks offset {self.next_offset}")
            data = self._data(span)
            self._sizes[span], self.next_offset = len(data), span.last + 1
            yield codec.decode(data, Entry)

    def append(self, offset: int, parts: Sequence[Entry]) -> None:
        """Add the entry of the pack at this offset, covering any offsets that were passed over."""
        for part in reversed(range(len(parts))):
            self.replace([], Span(self.next_offset, offset, part), parts[part])
        self.next_offset = offset + 1

    def replace(self, old: list[Span], new: Span, entry: Entry) -> None:
        """Store an entry under a new span, and then remove the old spans that it covers."""
        data = codec.encode(entry)
        self.writes.append((new.key, data))
        self._sizes[new] = len(data)
        for span in old:
            if span != new:
                self.writes.append((span.key, None))
                del self._sizes[span]

    def read(self, spans: list[Span]) -> Entry:
        """Return the entries of these spans, joined into one."""
        entries = [codec.decode(self._data(span), Entry) for span in spans]
        if len(entries) == 1:
            return entries[0]
        return Entry(
            join_rows([entry.rows for entry in entries]),
            TermSets.join([entry.term_sets for entry in entries]),
            entries[-1].progress,
            sum(entry.expired for entry in entries),
        )

    def spans(self) -> list[Span]:
        """Return the spans of all the entries, in order."""
        return sorted(self._sizes)

    def batches(self) -> Iterator[list[Span]]:
        """Yield all the spans as they are now, in groups of a size worth handing to numpy."""
        batch, size = [], 0
        for span in self.spans():
            batch.append(span)
            if (size := size + self._sizes[span]) >= MERGED_BYTES:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def mergeable(self) -> Iterator[list[Span]]:
        """Yield runs of small entries. They are aligned, so no two workers' merges half overlap."""
        width = MERGE_FACTOR ** (self.next_offset.bit_length() // 3)
        while width > 1:
            for block, run in groupby(self.spans(), key=lambda span, w=width: span.last // w):
                spans = list(run)
                finished = (block + 1) * width <= self.next_offset
                several = spans[0].last != spans[-1].last
                if finished and several and self._bytes(spans) <= MERGED_BYTES:
                    yield spans
            width //= MERGE_FACTOR

    def _bytes(self, spans: list[Span]) -> int:
        return sum(map(self._sizes.__getitem__, spans))

    def _data(self, span: Span) -> bytes:
        if (data := self._store.get(span.key)) is None:
            raise codec.DamagedDataError(f"the ledger lacks offset {span.first}")
        return data


def _widest_first(span: Span) -> tuple[int, int, int]:
    return span.first, -span.last, span.part
