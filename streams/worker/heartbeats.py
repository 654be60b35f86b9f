"""Sends a worker's heartbeat whenever it has news, and a short one when it has none."""

import asyncio
import secrets

from msgspec.structs import replace

from ...models.primitives import codec
from ..results.cluster_view import ClusterView
from ..results.heartbeat import Heartbeat
from .clock import Clock
from .control_channel import ControlChannel
from .intake import Intake
from .leader import BACKLOG
from .partition_manager import PartitionManager
from .producer import Producer
from .trainer import Trainer
from .wakeup import Wakeup

HEARTBEAT_SECONDS, IDLE_HEARTBEAT_SECONDS = 0.1, 2
GATHER_SECONDS = 0.03  # One change brings others, as a record brings its pack.
# From all the workers together, so that what each must read does not grow with their number.
HEARTBEATS_A_SECOND = 10
BACKLOG_HEARTBEATS_A_SECOND = 5  # Posts then wait far longer to be read than to be reported.
BURST = 3  # So many may go in quick succession after a pause.


class Heartbeats:
    """Reports the state of a worker's parts to every worker."""

    def __init__(
        self,
        view: ClusterView,
        control: ControlChannel,
        parts: tuple[Intake, PartitionManager, Trainer, Producer],
        clock: Clock,
    ) -> None:
        self._view, self._control, self._parts, self._clock = view, control, parts, clock
        self._name, self._serial = secrets.token_hex(6), 0
        self._content, self._sent = b"", -float("inf")
        self._wakeup = parts[0].on_change = parts[1].on_change = control.on_asked = Wakeup()

    async def run(self) -> None:
        """Send heartbeats for ever."""
        now, allowed = self._clock.monotonic, -float("inf")
        while True:
            intake, manager, *_ = self._parts
            if await self.send_if_due():
                pace = self._pace()
                allowed = max(allowed, now() - (BURST - 1) * pace) + pace
                await asyncio.sleep(max(allowed - now(), HEARTBEAT_SECONDS))
            elif intake.lag or manager.lag or not manager.stable:
                await asyncio.sleep(HEARTBEAT_SECONDS)
            elif await self._wakeup.wait(self._sent + IDLE_HEARTBEAT_SECONDS - now()):
                await asyncio.sleep(GATHER_SECONDS)

    def _pace(self) -> float:
        view, now = self._view, self._clock.time()
        rate = HEARTBEATS_A_SECOND if view.lag(now) < BACKLOG else BACKLOG_HEARTBEATS_A_SECOND
        return min(len(view.heartbeats(now)) / rate, IDLE_HEARTBEAT_SECONDS)

    async def send_if_due(self) -> bool:
        """Send a heartbeat if there is news or it is time, and tell whether it had the figures."""
        (intake, manager, trainer, producer), view = self._parts, self._view
        news = manager.reports(), intake.lag + manager.lag, trainer.error, producer.stalled
        beat = Heartbeat(self._name, view.newest.version.fingerprint, 0, *news)
        content, now = codec.encode(beat), self._clock.monotonic()
        due = now >= self._sent + IDLE_HEARTBEAT_SECONDS - GATHER_SECONDS
        # A worker of the first release numbers no heartbeat, and knows no short one.
        older = due and not all(other.serial for other in view.heartbeats(self._clock.time()))
        whole = content != self._content or self._control.asked or older
        if whole:
            self._content, self._serial, self._control.asked = content, self._serial + 1, False
        elif due:
            beat = Heartbeat(self._name, beat.fingerprint, 0, [], repeats=True)
        else:
            return False
        self._sent, asks, view.lacks_heartbeat = now, view.lacks_heartbeat, False
        await self._control.send(replace(beat, serial=self._serial, asks=asks))
        return whole
