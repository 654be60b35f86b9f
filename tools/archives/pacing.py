"""Plays an archive at the pace of its own times."""

import sqlite3
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import Protocol

import msgspec

from ...models.primitives.errors import InputError
from ...streams.ingest.events import Event, Skip

LONGEST_PAUSE = 60.0  # Seconds. One wrong date must not stop the play for years.
_STEP = 0.05  # Seconds. Events due within one step go out together.
_BATCH = 5000

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Event).decode


class Clock(Protocol):
    """Tells the time and waits. Tests give one that does not really wait."""

    def monotonic(self) -> float:
        """Return the time in seconds, from any fixed start."""
        ...

    def sleep(self, seconds: float, /) -> None:
        """Wait this long."""
        ...


def paced(
    batches: Iterable[Sequence[Event | Skip]], speed: float, clock: Clock = time
) -> Iterator[list[Event | Skip]]:
    """Yield the events in the order and at the pace of their times, `speed` times as fast.

    They are first sorted on disk, as many archives run newest first. Skips go out at once.
    """
    with closing(sqlite3.connect("", check_same_thread=False)) as database:
        database.execute("CREATE TABLE events (time REAL, event BLOB)")
        latest = None  # An event with no time stays beside the one before it.
        for batch in batches:
            rows = []
            for event in batch:
                if isinstance(event, Event):
                    latest = latest if event.time is None else event.time
                    rows.append((latest, _encode(event)))
            database.executemany("INSERT INTO events VALUES (?, ?)", rows)
            if skips := [item for item in batch if isinstance(item, Skip)]:
                yield [*skips]
        if latest is None:
            raise InputError("--speed needs times, and these posts have none. Leave it out.")
        rows = database.execute("SELECT time, event FROM events ORDER BY time, rowid")
        yield from _played(rows, speed, clock)


def _played(
    rows: Iterable[tuple[float | None, bytes]], speed: float, clock: Clock
) -> Iterator[list[Event | Skip]]:
    batch: list[Event | Skip] = []
    previous, due, sent = None, 0.0, 0.0
    for moment, event in rows:
        if previous is None:
            due = sent = clock.monotonic()
        elif moment is not None:
            pause = (moment - previous) / speed
            due += min(pause, LONGEST_PAUSE)
            if pause > LONGEST_PAUSE:
                print(f"Cutting a pause of {pause:,.0f} s to {LONGEST_PAUSE:.0f}.", file=sys.stderr)
        previous = moment
        if due - sent > _STEP or len(batch) >= _BATCH:
            yield batch
            clock.sleep(max(due - clock.monotonic(), 0))
            batch, sent = [], due
        batch.append(_decode(event))
    yield batch
