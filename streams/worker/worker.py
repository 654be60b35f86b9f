"""Puts a worker's parts together, and runs them until it is told to stop or one fails."""

import asyncio
import logging
from collections.abc import Coroutine
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from aiokafka import AIOKafkaConsumer

from ...models.campaign.schema import Campaign
from ...models.discovery.explain import Answer, explain
from ...models.methods import featurizer_of
from ...models.primitives import codec
from ..ingest.packs import Packer
from ..ingest.pseudonyms import Pseudonyms
from ..kafka.cluster import Cluster
from ..kafka.identity_topic import Deployment
from ..kafka.topics import Topics
from ..results.cluster_view import STALE_SECONDS, ClusterView
from ..results.metrics import registry_of
from ..results.shares import Series
from ..results.summarise import summarise
from ..results.summary import Summary
from ..sheets.codebook import Codebook
from ..state.partition import Partition
from .agents import Agents
from .aiokafka_internals import pace_fetches
from .clock import SYSTEM_CLOCK, Clock
from .control_channel import ControlChannel
from .counters import Counters
from .heartbeats import HEARTBEAT_SECONDS, Heartbeats
from .intake import Intake, posts_consumer
from .leader import Leader
from .losses import restored_gap
from .memory import keep_releasing_memory
from .pack_reader import PackReader
from .partition_manager import PartitionManager
from .producer import Producer, producer_client
from .table_check import discard_diverged
from .topic_watch import TopicWatch
from .trainer import Trainer
from .training_process import TrainingProcess
from .watchdog import raise_if_stuck

DRAIN_SECONDS = 10
SHORT_LAG = 1000  # So few records are read long before Kafka next applies its retention.

log = logging.getLogger(__name__)


class Worker:
    """Runs one worker's share of a campaign, and gives the whole campaign's figures to the web
    server.
    """

    def __init__(
        self,
        campaign: Campaign,
        cluster: Cluster,
        pseudonyms: Pseudonyms,
        folder: Path,
        deployment: Deployment,
        codebook: Codebook | None = None,
        clock: Clock = SYSTEM_CLOCK,
    ) -> None:
        self.registry = registry_of(self)
        self._ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._loops: list[asyncio.Task[None]] = []
        self._clock = clock
        counters, featurizer = Counters(self.registry), featurizer_of(campaign)
        featurizer.term_sets(["warm"])  # Loads the stemmer now, and not in the first post's time.
        topics = self._topics = Topics(campaign)
        view = self._view = ClusterView(campaign)
        view.lost_with_topics = deployment.gaps
        producer = self._producer = Producer(producer_client(cluster), counters, clock)
        watch = self._watch = TopicWatch(cluster, topics, deployment)
        consumer = AIOKafkaConsumer(**cluster.settings, auto_offset_reset="earliest")
        control = self._control = ControlChannel(consumer, topics, producer, view, clock)
        agents = self._agents = Agents(cluster, topics, campaign.partitions, folder)
        self._intake = Intake(
            *(posts_consumer(cluster, topics, deployment.epoch), topics, deployment.posts_epoch),
            partial(watch.extent, topics.posts),
            *(view, Packer(campaign, pseudonyms), producer, counters, clock),
        )
        extent = partial(watch.extent, topics.packs)
        packs = PackReader(agents.assignment, deployment, extent, control, counters, clock)
        self._manager = PartitionManager(
            *(agents.assignment, topics, view, control, producer, packs),
            lambda number, store: Partition(
                number, campaign, pseudonyms, featurizer, store, codebook
            ),
            clock,
        )
        self._training = TrainingProcess()
        self._trainer = Trainer(
            view, control, self._training, featurizer, counters, clock, codebook
        )
        self._leader = Leader(topics, view, control, producer, self._trainer, clock)
        agents.add(topics.packs, self._manager.take, self._fail)
        agents.add(topics.samples, self._trainer.take, self._fail)
        agents.assignment.on_change(self._on_assigned, lambda: not self._manager.stable)
        parts = self._intake, self._manager, self._trainer, producer
        self._heartbeats = Heartbeats(view, control, parts, clock)

    @property
    def ready(self) -> bool:
        """Whether this worker has recovered its partitions, and heard from the others."""
        return self._manager.recovered and self._view.gathered(self._clock.time())

    @property
    def has_figures(self) -> bool:
        """Whether there is a summary to serve, if only from saved tallies."""
        return self.ready or len(self._view.reports) == self._view.campaign.partitions

    @property
    def stalled(self) -> str | None:
        """The topic, if any, that has kept one of this worker's writes waiting for too long."""
        return self._producer.stalled

    def summary(self) -> Summary:
        """Return the summary of all the workers' partitions."""
        return summarise(self._view, self._clock.time(), live=True)

    def series(self) -> Series:
        """Return the shares over time."""
        return self._view.trends.series

    def classify(self, text: str) -> Answer:
        """Judge one text by the model behind the figures."""
        return explain(self._view.campaign, self._view.shown().model, text)

    def stop(self) -> None:
        """Ask `run` to finish what is in hand and return."""
        if not self._ended.done():
            self._ended.set_result(None)

    async def run(self) -> None:
        """Work until `stop` is called, then drain and return. Raise if any part fails."""
        self._spawn(self._start())
        try:
            await self._ended
            with suppress(TimeoutError):
                await asyncio.wait_for(self._drain(), DRAIN_SECONDS)
        finally:
            for loop in self._loops:
                loop.cancel()
            # Leaving the groups lets the other workers take over at once.
            clients = (
                self._agents,
                self._intake.consumer,
                self._control.consumer,
                self._producer.client,
            )
            await asyncio.wait([asyncio.create_task(c.stop()) for c in clients], timeout=5)
            self._training.kill()

    async def _start(self) -> None:
        await asyncio.gather(self._producer.client.start(), self._control.consumer.start())
        numbers, assignment = range(self._view.campaign.partitions), self._agents.assignment
        tables = [table for number in numbers for table in assignment.tables(number)]
        await discard_diverged(self._control.consumer, tables, self._note_rewound)
        await self._control.catch_up()
        read = self._topics.reports, self._topics.models
        pace_fetches(self._control.consumer, read, STALE_SECONDS, calm_seconds=0)
        for loop in (
            self._control.run(),
            self._manager.run(),
            self._heartbeats.run(),
            assignment.raise_on_crash(),
            raise_if_stuck(
                lambda: self._manager.lag > 0 and not self.stalled, self._manager.progress
            ),
            keep_releasing_memory(
                lambda: self._view.changes, lambda: len(self._view.heartbeats(self._clock.time()))
            ),
            self._watch.run(self._manager.next_offsets, self._caught_up),
        ):
            self._spawn(loop)
        self._spawn(self._leader.run(self._leading))
        self._spawn(self._agents.start())
        await self._intake.consumer.start()
        pace_fetches(self._intake.consumer, [self._topics.posts])
        await self._intake.run(lambda: self._manager.lag > len(self._manager.tasks))

    async def _note_rewound(self, topic: str, last_written: float) -> None:
        if topic == self._topics.ledger:
            gap = restored_gap(last_written, self._clock.time())
            await self._producer.send(self._topics.packs, codec.encode(gap))

    async def _drain(self) -> None:
        self._intake.drain()
        if self._manager.recovered:
            await asyncio.wait([self._loops[0]])  # Intake finishes its batch, and commits.
            await asyncio.sleep(3 * HEARTBEAT_SECONDS)
            await self._manager.save_tallies()
            while self._manager.lag:
                await asyncio.sleep(HEARTBEAT_SECONDS)
            await self._heartbeats.send_if_due()
            await asyncio.sleep(3 * HEARTBEAT_SECONDS)
            if self._leading():
                await self._leader.publish()

    def _caught_up(self) -> bool:
        view, now = self._view, self._clock.time()
        return self._intake.lag_known and not view.missing(now) and view.lag(now) < SHORT_LAG

    def _leading(self) -> bool:
        return self._manager.stable and self._agents.assignment.leading

    def _on_assigned(self, partitions: list[int]) -> None:
        self._manager.drop_unassigned(partitions)
        self._leader.start_afresh()
        log.info("Assigned partitions %s", partitions)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        def check(task: asyncio.Task[None]) -> None:
            if not task.cancelled() and (error := task.exception()):
                self._fail(error)

        self._loops.append(asyncio.create_task(work))
        self._loops[-1].add_done_callback(check)

    def _fail(self, error: BaseException) -> None:
        if not self._ended.done():
            self._ended.set_exception(error)
