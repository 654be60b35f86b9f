"""What the monitor would have said at the end of each day, from the posts up to then."""

import time
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from ...streams.engine import Engine
from ...streams.ingest.events import Event
from ...streams.results.shares import Share
from ...streams.results.times import iso_time

DAY = 86_400
BATCH = 20_000
STRAGGLERS = 0.01  # When days must be left out, those before this part of the posts go first.


class Day(Struct):
    """The figures at the end of one day."""

    date: str  # In UTC.
    posts: int
    accounts: int
    factions: dict[str, Share]
    leader: str | None


class Timeline:
    """Sorts events by day, and chooses the days on which to retrain."""

    def __init__(self, events: Sequence[Event], most_days: int) -> None:
        now = time.time()
        days = np.array([_day(event, now) for event in events], float)
        order = np.argsort(days, kind="stable")
        self._events, self._days = [events[at] for at in order.tolist()], days[order]
        posted = self._days[[event.kind == "post" for event in self._events]]
        dated = posted[np.isfinite(posted)]
        self.undated, self.days_with_posts = len(posted) - len(dated), len(np.unique(dated))
        self.first_day, self.last_day = map(_date, dated[[0, -1]]) if len(dated) else (None, None)
        if self.days_with_posts > most_days:
            dated = dated[int(STRAGGLERS * len(dated)) :]
        backwards = np.unique(dated)[::-1]
        spaced = np.linspace(0, len(backwards) - 1, min(most_days, len(backwards)))
        self.chosen = backwards[spaced.round().astype(int)][::-1]

    def play(self, engine: Engine) -> Iterator[Day]:
        """Feed the engine everything, and leave it trained."""
        start = 0
        for day in self.chosen.tolist():
            end = int(np.searchsorted(self._days, day, side="right"))
            _feed(engine, self._events[start:end])
            start, summary = end, engine.summary()
            shares = {name: Share(f.share, f.low, f.high) for name, f in summary.factions.items()}
            counts = summary.posts.counted, summary.accounts.seen
            yield Day(_date(day), *counts, shares, summary.leader)
        if start < len(self._events) or not start:
            _feed(engine, self._events[start:])


def _date(day: float) -> str:
    return iso_time(day * DAY)[:10]


def _day(event: Event, now: float) -> float:
    """With no usable time, a post comes after the last day, and a delete before the first."""
    if event.time is None or event.time > now + DAY:
        return np.inf if event.kind == "post" else -np.inf
    return event.time // DAY


def _feed(engine: Engine, events: Sequence[Event]) -> None:
    for start in range(0, len(events), BATCH):
        engine.add(events[start : start + BATCH])
    engine.retrain()
