"""The retraining agent: asks for a sample, trains in another process, publishes the model."""

import asyncio
import logging
import multiprocessing
import os
import signal
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress

from faust.types import Message

from ...models import codec
from ...models.campaign import Campaign
from ...models.errors import FactionwatchError
from ...models.featurizer import Featurizer
from ..board import Board
from ..metrics import Counters
from ..release import Release, train
from ..reports import SamplePart, SampleRequest
from .bus import Bus

SAMPLE_SECONDS = 120

log = logging.getLogger(__name__)


class Trainer:
    def __init__(self, board: Board, bus: Bus, featurizer: Featurizer, counters: Counters) -> None:
        self.error: str | None = None
        self._board, self._bus, self._featurizer, self._counters = board, bus, featurizer, counters
        self._pool: ProcessPoolExecutor | None = None
        self._request: SampleRequest | None = None
        self._parts: dict[int, dict[int, SamplePart]] = {}
        self._asked = -float("inf")
        self._training = False
        # A model file may have been replaced while the workers were down.
        self._file_read = board.campaign.model is None

    def forget_request(self) -> None:
        """A rebalance drops records in flight, so the sample may never be complete."""
        if self._request:
            self._request, self._parts, self._asked = None, {}, -float("inf")

    async def ask_if_due(self) -> None:
        board, waited = self._board, time.monotonic() - self._asked
        period = SAMPLE_SECONDS if self._request else board.campaign.retrain_seconds
        current = board.trained and self._file_read
        applied = board.shown() is board.newest and not board.missing(time.time())
        if waited >= period and applied and not (self._training or current):
            self._request, self._parts, self._asked = board.sample_request(), {}, time.monotonic()
            await self._bus.tell(self._request)

    async def take(self, message: Message) -> None:
        request = self._request
        with suppress(codec.DamagedDataError):
            part = codec.decode(message.value or b"", SamplePart)
            if request and part.request == request.id:
                self._parts.setdefault(part.partition, {})[part.number] = part
        whole = [list(p.values()) for p in self._parts.values() if _is_whole(p)]
        if request and len(whole) == self._board.campaign.partitions:
            self._request, self._parts, self._training = None, {}, True
            try:
                await self._retrain(request, [part for parts in whole for part in parts])
            finally:
                self._training = False

    def close(self) -> None:
        for process in multiprocessing.active_children():
            process.kill()
        if self._pool:
            self._pool.shutdown()
        self._pool = None

    async def _retrain(self, request: SampleRequest, parts: list[SamplePart]) -> None:
        context, previous = multiprocessing.get_context("spawn"), self._bus.latest_release
        self._pool = self._pool or ProcessPoolExecutor(1, context, _prepare_process)
        arguments = self._board.campaign, request, parts, dict(self._featurizer.names), previous
        try:
            release, seconds = await asyncio.wrap_future(self._pool.submit(_train, *arguments))
        except Exception as error:
            ours = isinstance(error, FactionwatchError)
            self.error = str(error) if ours else f"{type(error).__name__}: {error}"
            log.error("Retraining failed, and the last model stays: %s", self.error)
            self._counters.training_failures.inc()
            self.close()
            return
        self.error, self._file_read = None, True
        self._counters.trainings.inc()
        self._counters.training_cpu.inc(seconds)
        await self._bus.publish(release)
        # Until the board has it, the same posts would look untrained.
        while self._bus.latest_release is previous:
            await asyncio.sleep(0.02)


def _is_whole(parts: dict[int, SamplePart]) -> bool:
    return all(part.count == len(parts) for part in parts.values())


_cpu_reported = 0.0


def _train(
    campaign: Campaign,
    request: SampleRequest,
    parts: list[SamplePart],
    names: dict[int, str],
    previous: Release,
) -> tuple[Release, float]:
    global _cpu_reported
    release = train(campaign, request, parts, names, previous)
    before, _cpu_reported = _cpu_reported, time.process_time()
    return release, _cpu_reported - before


def _prepare_process() -> None:
    """Give way to the stream, and end with the worker even if that is killed."""

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    os.nice(5)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
