"""The retraining agent: asks for a sample, trains in another process, publishes the model."""

import asyncio
import logging
from contextlib import suppress

from ...models.features.featurizer import Featurizer
from ...models.primitives import codec
from ..results.cluster_view import ClusterView
from ..sheets.codebook import Codebook
from ..training.sampling import SamplePart, SampleRequest
from .agents import Record
from .clock import Clock
from .control_channel import ControlChannel
from .counters import Counters
from .training_process import TrainingJob, TrainingProcess

FIRST_SECONDS = 5
SAMPLE_SECONDS = 120  # After this long, a sample that is still incomplete is asked for again.

log = logging.getLogger(__name__)


class Trainer:
    """Keeps the model in step with the posts held. Only the leader's trainer has work to do."""

    def __init__(
        self,
        view: ClusterView,
        control: ControlChannel,
        process: TrainingProcess,
        featurizer: Featurizer,
        counters: Counters,
        clock: Clock,
        codebook: Codebook | None = None,
    ) -> None:
        self.error: str | None = None  # Why the latest cycle failed.
        self._view, self._control, self._process = view, control, process
        self._featurizer, self._counters, self._clock = featurizer, counters, clock
        self._codebook = codebook
        self._request: SampleRequest | None = None
        self._parts: dict[int, list[bytes]] = {}  # By partition. A part is empty until it comes.
        self._asked = -float("inf")
        self._training = False
        # A model file may have been replaced while the workers were down.
        self._file_read = view.campaign.model is None

    def forget_request(self) -> None:
        """Give up the sample under way, since a rebalance drops the records in flight."""
        if self._request:
            self._request, self._parts, self._asked = None, {}, -float("inf")

    async def ask_if_due(self) -> None:
        """Ask the partitions for a sample, if the posts have changed and the period has passed."""
        view, now, moment = self._view, self._clock.time(), self._clock.monotonic()
        period = SAMPLE_SECONDS if self._request else view.campaign.retrain_seconds
        current = view.trained and self._file_read
        applied = view.shown() is view.newest and not view.missing(now)
        # A backlog that is nearly read would make a far better first model.
        early = view.age(now) < FIRST_SECONDS and view.lag(now)
        if moment - self._asked >= period and applied and not (self._training or current or early):
            self._request, self._parts, self._asked = view.sample_request(), {}, moment
            await self._control.send(self._request)

    async def take(self, record: Record) -> None:
        """Gather one record of the samples topic, and train once the sample is whole."""
        request = self._request
        with suppress(codec.DamagedDataError):
            part = codec.decode(record.value, SamplePart)
            if request and part.request == request.id:
                if len(self._parts.get(part.partition, ())) != part.count:
                    self._parts[part.partition] = [b""] * part.count
                self._parts[part.partition][part.number] = record.value
        parts = [part for parts in self._parts.values() for part in parts]
        if request and len(self._parts) == self._view.campaign.partitions and all(parts):
            self._request, self._parts, self._training = None, {}, True
            try:
                await self._retrain(request, parts)
            finally:
                self._training = False

    async def _retrain(self, request: SampleRequest, parts: list[bytes]) -> None:
        previous, asked, names = self._control.latest_version, self._asked, self._featurizer.names
        job = TrainingJob(self._view.campaign, request, len(parts), names, previous, self._codebook)
        outcome = await self._process.run(job, parts)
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
        self._counters.training_time.inc(self._clock.monotonic() - asked)
        self._counters.trainings.inc()
