"""What one worker does for all: publish the scores, and ask for aggregates and samples."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

import msgspec

from ..kafka.topics import Topics
from ..results.cluster_view import ClusterView
from ..results.summarise import summarise
from ..state.aggregates import AggregatesRequest
from ..throttle import Throttle
from .control_channel import ControlChannel
from .producer import Producer
from .trainer import Trainer

PUBLISH_SECONDS = 0.1
IDLE_SECONDS = 5
AGGREGATES_SECONDS = 60  # After this long, the aggregates are asked for again.


class Leader:
    def __init__(
        self,
        topics: Topics,
        view: ClusterView,
        control: ControlChannel,
        producer: Producer,
        trainer: Trainer,
    ) -> None:
        self._topics, self._view, self._control = topics, view, control
        self._producer, self._trainer = producer, trainer
        self._aggregating = Throttle(1, 0.1)
        self._awaited: tuple[AggregatesRequest, float] | None = None
        self._published: tuple[bytes, float] = b"", 0
        self._ask_again = True

    def start_afresh(self) -> None:
        """After a rebalance: requests may be lost, and a new worker has no aggregates yet."""
        self._awaited, self._ask_again = None, True
        self._trainer.forget_request()

    async def run(self, leading: Callable[[], bool]) -> None:
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._control.news.wait(), 1)
            self._control.news.clear()
            if leading():
                await self.publish()
                await self._trainer.ask_if_due()
                await self._aggregate_if_due()
            else:
                self._trainer.error = None
            await asyncio.sleep(PUBLISH_SECONDS)

    async def publish(self) -> None:
        view, now = self._view, time.time()
        if not view.gathered(now):
            return  # The other workers' reports are on their way.
        summary = summarise(view, now, live=True)
        content = msgspec.json.encode(msgspec.structs.replace(summary, time=""))
        last_content, last_time = self._published
        if content != last_content or now > last_time + IDLE_SECONDS:
            await self._producer.send(self._topics.scores, msgspec.json.encode(summary))
            self._published = content, now

    async def _aggregate_if_due(self) -> None:
        view, wanted = self._view, self._view.aggregates_request()
        if self._awaited:
            request, asked = self._awaited
            # A partition that has moved on to a newer model can no longer answer.
            waiting = (
                request.version_id == wanted.version_id
                and time.monotonic() < asked + AGGREGATES_SECONDS
            )
            if view.trends.request == request:
                self._aggregating.done(asked)
            elif waiting:
                return
            self._awaited = None
        outdated = self._ask_again or view.trends.request != wanted
        last_step = view.trained and view.shown() is view.newest
        if outdated and (self._aggregating.due or last_step) and not view.missing(time.time()):
            self._awaited, self._ask_again = (wanted, time.monotonic()), False
            await self._control.tell(wanted)
