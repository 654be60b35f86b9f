"""One worker's regular message to all the others."""

from msgspec import Struct, field

from ..state.report import PartitionReport


class Heartbeat(Struct, tag="Pulse", omit_defaults=True):
    """Carries one worker's figures, whenever they change. Every two seconds it confirms them."""

    worker: str
    fingerprint: int = field(name="campaign")
    time: float
    reports: list[PartitionReport]
    lag: int = 0
    error: str | None = None
    stalled: str | None = None  # The topic that is keeping one of its writes waiting.
    serial: int = 0  # Counts the worker's whole heartbeats.
    repeats: bool = False  # It has no figures, and says that those of this serial still hold.
    asks: bool = False  # The worker lacks some figures, so every other should send its own.
