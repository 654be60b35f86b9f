"""What the dashboard needs from a worker or from the embedded runner."""

from typing import Protocol

from ...models.discovery.explain import Answer
from .shares import Series
from .summary import Summary


class Monitor(Protocol):
    """Gives the dashboard its figures. A worker is one, and so is the embedded runner."""

    @property
    def ready(self) -> bool:
        """Whether it has recovered its state."""
        ...

    def summary(self) -> Summary:
        """Return the figures as they are now."""
        ...

    def series(self) -> Series:
        """Return the shares over time, as the same object until they change."""
        ...

    def classify(self, text: str) -> Answer:
        """Judge one text, and give the reasons."""
        ...


class Probes(Protocol):
    """Tells the web server of the states that only a worker goes through."""

    @property
    def has_figures(self) -> bool:
        """Whether there are figures to serve, which can be so before the monitor is ready."""
        ...

    @property
    def stalled(self) -> str | None:
        """The topic, if any, that has kept one of the worker's writes waiting for too long."""
        ...
