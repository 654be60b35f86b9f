"""One worker's regular message to all the others."""

from msgspec import Struct, field

from ..state.report import PartitionReport


class Heartbeat(Struct, tag="Pulse"):
    """Carries one worker's figures, whenever they change and at least every two seconds."""

    worker: str
    fingerprint: int = field(name="campaign")
    time: float
    reports: list[PartitionReport]
    lag: int = 0
    error: str | None = None
    stalled: str | None = None  # The topic that is keeping one of its writes waiting.
