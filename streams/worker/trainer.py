"""The retraining agent: asks for a sample, trains in another process, publishes the model."""

import asyncio
import logging
import time
from contextlib import suppress

from faust.types import Message

from ...models.features.featurizer import Featurizer
from ...models.primitives import codec
from ..results.cluster_view import ClusterView
from ..training.sampling import SamplePart, SampleRequest
from .control_channel import ControlChannel
from .counters import Counters
from .training_process import Task, TrainingProcess

FIRST_SECONDS = 5
SAMPLE_SECONDS = 120

log = logging.getLogger(__name__)


class Trainer:
    def __init__(
        self, view: ClusterView, control: ControlChannel, featurizer: Featurizer, counters: Counters
    ) -> None:
        self.error: str | None = None
        self.process = TrainingProcess()
        self._view, self._control, self._featurizer, self._counters = (
            view,
            control,
            featurizer,
            counters,
        )
        self._request: SampleRequest | None = None
        self._parts: dict[int, list[bytes]] = {}  # By partition. Empty until it comes.
        self._asked = -float("inf")
        self._training = False
        # A model file may have been replaced while the workers were down.
        self._file_read = view.campaign.model is None

    def forget_request(self) -> None:
        """A rebalance drops records in flight, so the sample may never be complete."""
        if self._request:
            self._request, self._parts, self._asked = None, {}, -float("inf")

    async def ask_if_due(self) -> None:
        view, waited, now = self._view, time.monotonic() - self._asked, time.time()
        period = SAMPLE_SECONDS if self._request else view.campaign.retrain_seconds
        current = view.trained and self._file_read
        applied = view.shown() is view.newest and not view.missing(now)
        # A backlog that is nearly read would make a far better first model.
        early = view.age(now) < FIRST_SECONDS and view.lag(now)
        if waited >= period and applied and not (self._training or current or early):
            self._request, self._parts, self._asked = view.sample_request(), {}, time.monotonic()
            await self._control.tell(self._request)

    async def take(self, message: Message) -> None:
        request = self._request
        with suppress(codec.DamagedDataError):
            part = codec.decode(message.value or b"", SamplePart)
            if request and part.request == request.id:
                if len(self._parts.get(part.partition, ())) != part.count:
                    self._parts[part.partition] = [b""] * part.count
                self._parts[part.partition][part.number] = message.value or b""
        parts = [part for parts in self._parts.values() for part in parts]
        if request and len(self._parts) == self._view.campaign.partitions and all(parts):
            self._request, self._parts, self._training = None, {}, True
            try:
                await self._retrain(request, parts)
            finally:
                self._training = False

    async def _retrain(self, request: SampleRequest, parts: list[bytes]) -> None:
        previous, asked = self._control.latest_version, self._asked
        task = Task(self._view.campaign, request, len(parts), self._featurizer.names, previous)
        outcome = await self.process.run(task, parts)
        self._counters.training_cpu.inc(outcome.cpu_seconds)
        if isinstance(outcome.result, str):
            self.error = outcome.result
            log.error("Retraining failed, and the last model stays: %s", self.error)
            self._counters.training_failures.inc()
            return
        await self._control.publish(outcome.result)
        # Until the cluster view has it, the same posts would look untrained.
        while self._control.latest_version is previous:
            await asyncio.sleep(0.02)
        self.error, self._file_read = None, True
        self._counters.training_time.inc(time.monotonic() - asked)
        self._counters.trainings.inc()
