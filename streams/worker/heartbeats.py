"""Sends a worker's heartbeat whenever it has news, and regularly when it has none."""

import asyncio
import secrets

from ...models.primitives import codec
from ..results.heartbeat import Heartbeat
from .clock import Clock
from .control_channel import ControlChannel
from .intake import Intake
from .partition_manager import PartitionManager
from .producer import Producer
from .trainer import Trainer

HEARTBEAT_SECONDS, IDLE_HEARTBEAT_SECONDS = 0.1, 1


async def send_heartbeats(
    fingerprint: int,
    control: ControlChannel,
    parts: tuple[Intake, PartitionManager, Trainer, Producer],
    clock: Clock,
) -> None:
    """Report the state of a worker's parts, for ever, under the campaign's fingerprint."""
    intake, manager, trainer, producer = parts
    name, last, sent = secrets.token_hex(6), b"", 0.0
    while True:
        await asyncio.sleep(HEARTBEAT_SECONDS)
        news = manager.reports(), intake.lag + manager.lag, trainer.error, producer.stalled
        content = codec.encode(heartbeat := Heartbeat(name, fingerprint, 0, *news))
        if content != last or clock.time() > sent + IDLE_HEARTBEAT_SECONDS:
            await control.send(heartbeat)
            last, sent = content, clock.time()
