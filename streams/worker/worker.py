"""Puts a worker's parts together, and runs them until it is told to stop or one fails."""

import asyncio
import logging
import secrets
import time
from collections.abc import Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any

from faust.types import TP

from ...models.campaign.schema import Campaign
from ...models.discovery.explain import Answer, explain
from ...models.methods import featurizer_of
from ...models.primitives import codec
from ..ingest.packs import Packer
from ..ingest.pseudonyms import Pseudonyms
from ..kafka.cluster import Cluster
from ..kafka.topics import Topics
from ..results.cluster_view import ClusterView
from ..results.heartbeat import Heartbeat
from ..results.metrics import registry_of
from ..results.shares import Series
from ..results.summarise import summarise
from ..results.summary import Summary
from ..state.partition import Partition
from .agents import add_agent, create_app
from .control_channel import ControlChannel
from .counters import Counters
from .faust_internals import crash_reason, shorten_fetch_wait
from .intake import Intake
from .leader import Leader
from .partition_manager import PartitionManager
from .producer import Producer
from .trainer import Trainer

HEARTBEAT_SECONDS, IDLE_HEARTBEAT_SECONDS = 0.1, 1
DRAIN_SECONDS = 10

log = logging.getLogger(__name__)


class Worker:
    def __init__(
        self, campaign: Campaign, cluster: Cluster, pseudonyms: Pseudonyms, folder: Path
    ) -> None:
        self.registry = registry_of(self)
        self._ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._tasks: list[asyncio.Task[None]] = []
        counters, featurizer = Counters(self.registry), featurizer_of(campaign)
        featurizer.term_sets(["warm"])  # Loads the stemmer now, and not in the first post's time.
        topics = self._topics = Topics(campaign)
        view = self._view = ClusterView(campaign)
        producer = self._producer = Producer(cluster, counters)
        control = self._control = ControlChannel(cluster, topics, producer, view)
        app = self._app = create_app(cluster, topics, campaign.partitions, folder)
        self._intake = Intake(cluster, topics, Packer(campaign, pseudonyms), producer, counters)
        self._manager = PartitionManager(
            *(app, topics, view, control, producer, counters),
            lambda number, store: Partition(number, campaign, pseudonyms, featurizer, store),
        )
        self._trainer = Trainer(view, control, featurizer, counters)
        self._leader = Leader(topics, view, control, producer, self._trainer)
        add_agent(app, topics.packs, self._manager.take, self._fail)
        add_agent(app, topics.samples, self._trainer.take, self._fail)
        app.on_partitions_assigned.connect(self._on_assigned)  # pyright: ignore

    @property
    def ready(self) -> bool:
        return self._manager.recovered and self._view.gathered(time.time())

    def summary(self) -> Summary:
        return summarise(self._view, time.time(), live=True)

    def series(self) -> Series:
        return self._view.trends.series

    def classify(self, text: str) -> Answer:
        return explain(self._view.campaign, self._view.shown().model, text)

    def stop(self) -> None:
        if not self._ended.done():
            self._ended.set_result(None)

    async def run(self) -> None:
        """Return after `stop`, having drained. Raise if any part fails."""
        self._spawn(self._start())
        try:
            await self._ended
            with suppress(TimeoutError):
                await asyncio.wait_for(self._drain(), DRAIN_SECONDS)
        finally:
            for task in self._tasks:
                task.cancel()
            # Leaving the groups lets the other workers take over at once.
            clients = (
                self._app,
                self._intake.consumer,
                self._control.consumer,
                self._producer.client,
            )
            await asyncio.wait([asyncio.create_task(c.stop()) for c in clients], timeout=5)
            self._trainer.process.kill()

    async def _start(self) -> None:
        await asyncio.gather(self._producer.client.start(), self._control.consumer.start())
        await self._control.catch_up()
        for loop in (
            self._control.run(),
            self._manager.run(),
            self._heartbeat(),
            self._watch_faust(),
        ):
            self._spawn(loop)
        self._spawn(self._leader.run(self._leading))
        self._spawn(self._app.start())
        await self._intake.consumer.start()
        await self._intake.run(lambda: self._manager.lag > len(self._manager.tasks))

    async def _drain(self) -> None:
        self._intake.draining = True
        if self._manager.recovered:
            await asyncio.wait([self._tasks[0]])  # Intake finishes its batch, and commits.
            await asyncio.sleep(3 * HEARTBEAT_SECONDS)
            while self._manager.lag:
                await asyncio.sleep(HEARTBEAT_SECONDS)
            await asyncio.sleep(3 * HEARTBEAT_SECONDS)
            if self._leading():
                await self._leader.publish()

    async def _heartbeat(self) -> None:
        name, campaign = secrets.token_hex(6), self._view.newest.version.fingerprint
        last, sent = b"", 0.0
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            lag = self._intake.lag + self._manager.lag
            heartbeat = Heartbeat(
                name, campaign, 0, self._manager.reports(), lag, self._trainer.error
            )
            if (
                content := codec.encode(heartbeat)
            ) != last or time.time() > sent + IDLE_HEARTBEAT_SECONDS:
                await self._control.tell(heartbeat)
                last, sent = content, time.time()

    async def _watch_faust(self) -> None:
        while not self._app.crashed:
            await asyncio.sleep(0.2)
        raise RuntimeError(f"Faust stopped: {crash_reason(self._app)!r}") from crash_reason(
            self._app
        )

    def _leading(self) -> bool:
        """The leader is whichever worker Kafka gave the samples topic."""
        assigned = self._app.assignor.assigned_actives()
        return self._manager.stable and TP(self._topics.samples, 0) in assigned

    async def _on_assigned(self, app: Any, assigned: set[TP], **_: Any) -> None:
        shorten_fetch_wait(app, 100)
        self._manager.drop_unassigned(assigned)
        self._leader.start_afresh()
        numbers = sorted(tp.partition for tp in assigned if tp.topic == self._topics.packs)
        log.info("Assigned partitions %s", numbers)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        def check(task: asyncio.Task[None]) -> None:
            if not task.cancelled() and (error := task.exception()):
                self._fail(error)

        self._tasks.append(asyncio.create_task(work))
        self._tasks[-1].add_done_callback(check)

    def _fail(self, error: BaseException) -> None:
        if not self._ended.done():
            self._ended.set_exception(error)
