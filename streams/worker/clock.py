"""The time as a worker's parts read it."""

import time
from typing import Protocol


class Clock(Protocol):
    """Tells the time. The `time` module is one, and a test hands in its own."""

    def time(self) -> float:
        """Return the seconds since 1970, for times that are stored or sent."""
        ...

    def monotonic(self) -> float:
        """Return seconds that only ever rise, for measuring how long something took."""
        ...


SYSTEM_CLOCK: Clock = time
