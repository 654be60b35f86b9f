"""What the monitor would have said at the end of each day, from the posts up to then."""

import time
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from ...models.primitives.arrays import run_starts
from ...models.primitives.times import iso_time
from ...streams.engine import Engine
from ...streams.ingest.events import Event
from ...streams.results.shares import Share
from ..archives.pieces import Pieces

DAY = 86_400
STRAGGLERS = 0.01  # When days must be left out, those before this part of the posts go first.


class Day(Struct):
    """The figures at the end of one day."""

    date: str  # In UTC.
    posts: int
    accounts: int
    factions: dict[str, Share]
    leader: str | None


class Calendar(Struct):
    """The days that an archive has posts on."""

    undated: int  # Posts with no usable time.
    days_with_posts: int
    first_day: str | None
    last_day: str | None


class Timeline:
    """Keeps events on disk, and plays them to an engine in the order of their days."""

    def __init__(self) -> None:
        self._now = time.time()
        self._pieces = Pieces(list[Event])  # Each has the events of one batch and one day.
        self._days = array("d")  # By piece.
        self._posts = Counter[float]()  # By day.

    def add(self, events: Sequence[Event]) -> None:
        """Take in a batch."""
        days = np.array([_day(event, self._now) for event in events], float)
        order = np.argsort(days, kind="stable")
        for places in np.split(order, run_starts(days[order]))[1:]:
            piece, day = [events[at] for at in places.tolist()], float(days[places[0]])
            self._pieces.append(piece)
            self._days.append(day)
            self._posts[day] += [event.kind for event in piece].count("post")

    def calendar(self) -> Calendar:
        """Describe the days of the posts added."""
        dated = self._dated()
        first, last = map(_date, dated[[0, -1]]) if len(dated) else (None, None)
        return Calendar(self._posts[np.inf], len(dated), first, last)

    def play(self, engine: Engine, most_days: int) -> Iterator[Day]:
        """Feed the engine everything, and leave it trained."""
        order, start = np.argsort(self._days, kind="stable"), 0
        for day in self._chosen(most_days).tolist():
            end = int((np.array(self._days) <= day).sum())
            self._feed(engine, order[start:end])
            start, summary = end, engine.summary()
            shares = {name: Share(f.share, f.low, f.high) for name, f in summary.factions.items()}
            counts = summary.posts.counted, summary.accounts.seen
            yield Day(_date(day), *counts, shares, summary.leader)
        if start < len(order) or not start:
            self._feed(engine, order[start:])

    def _dated(self) -> np.ndarray:
        return np.array(sorted(day for day in +self._posts if day < np.inf))

    def _chosen(self, most_days: int) -> np.ndarray:
        days = self._dated()
        if len(days) > most_days:
            so_far = np.cumsum([self._posts[day] for day in days])
            days = days[so_far > int(STRAGGLERS * so_far[-1])]
        spaced = np.linspace(0, len(days) - 1, min(most_days, len(days)))
        return days[::-1][spaced.round().astype(int)][::-1]

    def _feed(self, engine: Engine, pieces: np.ndarray) -> None:
        for number in pieces:
            engine.add(self._pieces[number])
        engine.retrain(analysed=False)


def _date(day: float) -> str:
    return iso_time(day * DAY)[:10]


def _day(event: Event, now: float) -> float:
    """With no usable time, a post comes after the last day, and a delete before the first."""
    if event.time is None or event.time > now + DAY:
        return np.inf if event.kind == "post" else -np.inf
    return event.time // DAY
