"""Paces repeated work by what it costs."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

LONGEST_STRETCH = 300  # Seconds. The work may have been slow only because Kafka was down.


class Throttle:
    """Says when a piece of repeated work is due.

    That is every `min_seconds`, or less often if the work would take over its share of the time.
    """

    def __init__(
        self, min_seconds: float, time_share: float, now: Callable[[], float] = time.monotonic
    ) -> None:
        self._min_seconds, self._time_share, self._now = min_seconds, time_share, now
        self._next = 0.0

    @property
    def due(self) -> bool:
        """Whether it is time to do the work again."""
        return self._now() >= self._next

    @contextmanager
    def doing(self) -> Iterator[None]:
        """Time the work that the block does."""
        started = self._now()
        yield
        self.done(started)

    def done(self, started: float) -> None:
        """Record that work which began at `started` has just ended."""
        period = min((self._now() - started) / self._time_share, LONGEST_STRETCH)
        self._next = started + max(self._min_seconds, period)
