"""What one worker does for all: publish the scores, and ask for aggregates and samples."""

import asyncio
from collections.abc import Callable

import msgspec

from ..kafka.topics import ROLL_SECONDS, Topics
from ..results.cluster_view import ClusterView
from ..results.health import source_of, stream_of
from ..results.summarise import summarise
from ..state.aggregates import AggregatesRequest
from ..throttle import Throttle
from .clock import Clock
from .control_channel import ControlChannel
from .producer import Producer
from .trainer import Trainer

PUBLISH_SECONDS = 0.1
IDLE_SECONDS = 60
AGGREGATES_SECONDS = 60  # After this long, the aggregates are asked for again.
# With so many records unread, the series is soon out of date, and is redrawn only this often.
BACKLOG, BACKLOG_SECONDS = 20_000, 30


class Leader:
    """Does the work that only one worker should, for as long as this worker leads."""

    def __init__(
        self,
        topics: Topics,
        view: ClusterView,
        control: ControlChannel,
        producer: Producer,
        trainer: Trainer,
        clock: Clock,
    ) -> None:
        self._topics, self._view, self._control = topics, view, control
        self._producer, self._trainer, self._clock = producer, trainer, clock
        # Every worker reads each partition's aggregates, and should get at most ten a second.
        self._aggregating = Throttle(max(view.campaign.partitions / 10, 1), 0.1, clock.monotonic)
        self._rolling = Throttle(ROLL_SECONDS, 1, clock.monotonic)
        self._awaited: tuple[AggregatesRequest, float] | None = None
        self._published: tuple[bytes, float] = b"", 0
        self._summarised: object = None
        self._aggregated = -float("inf")
        self._ask_again = True

    def start_afresh(self) -> None:
        """Forget what was asked before a rebalance, which can lose requests and add workers."""
        self._awaited, self._ask_again = None, True
        self._trainer.forget_request()

    async def run(self, leading: Callable[[], bool]) -> None:
        """Publish and ask whenever there is news and `leading()` is true."""
        changes = 0
        while True:
            await self._control.news.wait(1)
            if leading():
                await self.publish()
                await self._trainer.ask_if_due()
                await self._aggregate_if_due()
                if self._rolling.due:
                    with self._rolling.doing():
                        await self._control.roll_models()
            else:
                self._trainer.error = None
            if self._view.changes != changes:
                changes = self._view.changes
                await asyncio.sleep(PUBLISH_SECONDS)

    async def publish(self) -> None:
        """Write the summary to the scores topic, if it has changed or none has gone for a while."""
        view, now = self._view, self._clock.time()
        if not view.gathered(now):
            return  # The other workers' reports are on their way.
        last_content, last_time = self._published
        health = source_of(view, now, live=True), stream_of(view, now, live=True)
        state = view.changes, len(view.heartbeats(now)), health  # All that a summary depends on.
        if state == self._summarised and now <= last_time + IDLE_SECONDS:
            return
        summary, self._summarised = summarise(view, now, live=True), state
        content = msgspec.json.encode(msgspec.structs.replace(summary, time=""))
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
                and self._clock.monotonic() < asked + AGGREGATES_SECONDS
            )
            if view.trends.request == request:
                self._aggregating.done(asked)
                self._aggregated = self._clock.monotonic()
            elif waiting:
                return
            self._awaited = None
        outdated = self._ask_again or view.trends.request != wanted
        last_step = view.trained and view.shown() is view.newest
        now, recent = self._clock.time(), self._clock.monotonic() - BACKLOG_SECONDS
        due = self._aggregating.due and (view.lag(now) < BACKLOG or self._aggregated < recent)
        if outdated and (due or last_step) and not view.missing(now):
            self._awaited, self._ask_again = (wanted, self._clock.monotonic()), False
            await self._control.send(wanted)
