"""Paces repeated work by what it costs."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

LONGEST_STRETCH = 300  # Seconds. The work may have been slow only because Kafka was down.


class Throttle:
    """Comes due every `min_seconds`, or less often if it would take over its share of the time."""

    def __init__(self, min_seconds: float, time_share: float) -> None:
        self._min_seconds, self._time_share = min_seconds, time_share
        self._next = 0.0

    @property
    def due(self) -> bool:
        return time.monotonic() >= self._next

    @contextmanager
    def doing(self) -> Iterator[None]:
        started = time.monotonic()
        yield
        self.done(started)

    def done(self, started: float) -> None:
        period = min((time.monotonic() - started) / self._time_share, LONGEST_STRETCH)
        self._next = started + max(self._min_seconds, period)
