"""What the dashboard needs from a worker or from the embedded runner."""

from typing import Protocol

from ...models.discovery.explain import Answer
from .shares import Series
from .summary import Summary


class Monitor(Protocol):
    @property
    def ready(self) -> bool: ...

    def summary(self) -> Summary: ...

    def series(self) -> Series:
        """The same object until the series changes."""
        ...

    def classify(self, text: str) -> Answer: ...
