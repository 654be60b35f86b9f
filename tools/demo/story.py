"""Ten simulated days, with a swing half-way, and the true shares at each moment."""

import time
from collections import Counter
from collections.abc import Iterator

from ...streams.ingest.events import Event
from .simulation import FACTIONS, Simulation

HOUR = 3600
HOURS = 240
POSTS_AN_HOUR = 150
BRIDGE_BEFORE, BRIDGE_AFTER = 0.62, 0.42


def hours(simulation: Simulation, seconds: float) -> Iterator[list[Event]]:
    """Yield each hour's posts, so that the story takes this long and ends in the present."""
    first, started = (time.time() // HOUR - HOURS) * HOUR + 1, time.monotonic()
    for hour in range(HOURS):
        time.sleep(max(0, started + seconds * hour / HOURS - time.monotonic()))
        share, start = BRIDGE_BEFORE if hour < HOURS / 2 else BRIDGE_AFTER, first + hour * HOUR
        yield simulation.posts(POSTS_AN_HOUR, start, start + HOUR - 1, share)


def ever_after(simulation: Simulation) -> Iterator[list[Event]]:
    while True:
        time.sleep(2)
        yield simulation.posts(1, time.time(), time.time(), BRIDGE_AFTER)


class Truth:
    def __init__(self) -> None:
        self._accounts: dict[str, tuple[str, float]] = {}
        self._now = 0.0

    def add(self, posts: list[Event]) -> list[Event]:
        for post in posts:
            self._now = post.time or 0
            self._accounts[post.author] = post.label, self._now
        return posts

    def shares(self, within_hours: float = float("inf")) -> dict[str, float]:
        since = self._now - within_hours * HOUR
        counts = Counter(faction for faction, last in self._accounts.values() if last > since)
        return {faction: counts[faction] / max(counts.total(), 1) for faction in FACTIONS}
