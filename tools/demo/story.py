"""Ten simulated days, and the truth at each moment.

Opinion swings half-way, the camps draw apart throughout, and a brigade comes on the eighth day.
"""

import time
from collections import Counter
from collections.abc import Iterator

from ...streams.ingest.events import Event
from .bystanders import BRIGADE, NONE, Bystanders
from .simulation import FACTIONS, Simulation

HOUR = 3600
HOURS = 240
POSTS_AN_HOUR, NEWS_AN_HOUR, CHATTER_AN_HOUR = 150, 8, 8
BRIDGE_BEFORE, BRIDGE_AFTER = 0.62, 0.42
LOYALTY_FIRST, LOYALTY_LAST = 0.72, 0.95
BRIGADE_HOUR, BRIGADE_ACCOUNTS = 180, 1500


def hours(simulation: Simulation, seconds: float, seed: int = 0) -> Iterator[list[Event]]:
    """Yield each hour's posts, so that the story takes this long and ends in the present."""
    first, started = (time.time() // HOUR - HOURS) * HOUR + 1, time.monotonic()
    others = Bystanders(seed)
    for hour in range(HOURS):
        time.sleep(max(0, started + seconds * hour / HOURS - time.monotonic()))
        share, start = BRIDGE_BEFORE if hour < HOURS / 2 else BRIDGE_AFTER, first + hour * HOUR
        loyalty = LOYALTY_FIRST + (LOYALTY_LAST - LOYALTY_FIRST) * hour / (HOURS - 1)
        posts = simulation.posts(POSTS_AN_HOUR, start, start + HOUR - 1, share, loyalty)
        kinds = [others.news] * NEWS_AN_HOUR + [others.chatter] * CHATTER_AN_HOUR
        kinds += [others.copy] * BRIGADE_ACCOUNTS * (hour == BRIGADE_HOUR)
        yield posts + [make(start + (HOUR - 1) * n / len(kinds)) for n, make in enumerate(kinds)]


def ever_after(simulation: Simulation) -> Iterator[list[Event]]:
    """Yield a post every two seconds, as things stood when the story ended."""
    while True:
        time.sleep(2)
        yield simulation.posts(1, time.time(), time.time(), BRIDGE_AFTER, LOYALTY_LAST)


class Truth:
    """Counts the accounts that have posted so far, by what they really are."""

    def __init__(self) -> None:
        self._accounts: dict[str, tuple[str, float]] = {}
        self._now = 0.0

    def add(self, posts: list[Event]) -> list[Event]:
        """Note the posts' authors, and pass the posts on."""
        for post in posts:
            self._now = max(self._now, post.time or 0)
            self._accounts[post.author] = post.label, post.time or 0
        return posts

    def shares(self, within_hours: float = float("inf")) -> dict[str, float]:
        """Return the factions' shares of the partisans that posted within so many hours."""
        counts = self._counts(within_hours)
        partisans = max(sum(counts[faction] for faction in FACTIONS), 1)
        return {faction: counts[faction] / partisans for faction in FACTIONS}

    def sentence(self) -> str:
        """Say what else is true of the story."""
        counts = self._counts(float("inf"))
        unaligned = counts[NONE] / max(counts.total() - counts[BRIGADE], 1)
        return (
            f"Truth: {unaligned:.0%} of accounts are unaligned, and {counts[BRIGADE]:,} are a "
            f"brigade. The camps draw apart: over the ten days, the part of slogans and reposts "
            f"that are one's own side's rises from {LOYALTY_FIRST:.0%} to {LOYALTY_LAST:.0%}."
        )

    def _counts(self, within_hours: float) -> Counter[str]:
        since = self._now - within_hours * HOUR
        return Counter(label for label, last in self._accounts.values() if last > since)
