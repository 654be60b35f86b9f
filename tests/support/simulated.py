"""A worker's real parts over a Kafka made of lists, on a clock that skips every wait."""

import asyncio
import selectors
from collections import defaultdict
from functools import partial
from types import SimpleNamespace

import numpy as np
from faust.types import TP
from prometheus_client import CollectorRegistry

from factionwatch.models.campaign.file import parse_campaign
from factionwatch.models.methods import featurizer_of
from factionwatch.models.primitives import codec
from factionwatch.streams.ingest.events import Event
from factionwatch.streams.ingest.packs import Batch, Packer
from factionwatch.streams.ingest.pseudonyms import Pseudonyms
from factionwatch.streams.kafka.identity_topic import Deployment
from factionwatch.streams.kafka.survey import Extent
from factionwatch.streams.kafka.topics import Topics
from factionwatch.streams.results.cluster_view import ClusterView
from factionwatch.streams.results.summarise import summarise
from factionwatch.streams.state.partition import Partition
from factionwatch.streams.training.sampling import SamplePart
from factionwatch.streams.worker.agents import Record
from factionwatch.streams.worker.control_channel import ControlChannel
from factionwatch.streams.worker.counters import Counters
from factionwatch.streams.worker.heartbeats import Heartbeats
from factionwatch.streams.worker.leader import Leader
from factionwatch.streams.worker.pack_reader import PackReader
from factionwatch.streams.worker.partition_manager import PartitionManager
from factionwatch.streams.worker.trainer import Trainer
from factionwatch.streams.worker.training_process import TrainingOutcome
from support import TREES

START = 1_800_000_000
KEY = Pseudonyms("key")
CAMPAIGN = parse_campaign('method = "hashtags"\npartitions = 2\nexpire_days = 1' + TREES)


class FakeClock(selectors.DefaultSelector):
    """As an event loop's selector, it moves on to the next timer whenever the loop would wait."""

    seconds = 1000.0

    def time(self):
        return START + self.seconds

    def monotonic(self):
        return self.seconds

    def select(self, timeout=None):
        self.seconds += timeout or 0
        return super().select(0)


def simulate(scenario):
    """Run `await scenario(clock)` in simulated time."""
    clock = FakeClock()
    loop = asyncio.SelectorEventLoop(clock)
    loop.time = clock.monotonic
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        runner.run(scenario(clock))
        runner.run(
            loop.shutdown_default_executor()
        )  # The runner's own wait would time out at once.


def posts(*authors, text="#voteoak", id="1"):
    return [Event(id=id, author=author, text=text) for author in authors]


class Kafka:
    """Stands in for the worker's producer, and keeps what it is sent."""

    stalled = None

    def __init__(self, clock):
        self.clock, self.latency = clock, 0.001
        self.logs, self.oldest = defaultdict(list), defaultdict(int)  # By topic and partition.

    async def send(self, topic, value, partition=0, key=None, headers=()):
        await asyncio.sleep(self.latency)
        return self.append(topic, value, partition, key=key, headers=dict(headers))

    def append(self, topic, value, partition=0, **more):
        log = self.logs[topic, partition]
        where = {"topic": topic, "partition": partition, "offset": len(log)}
        when = {"timestamp": 1000 * self.clock.time(), "timestamp_type": 1}
        log.append(SimpleNamespace(value=value, **where | when | {"key": None} | more))
        return len(log) - 1

    def extent(self, topic, partition):
        return Extent(self.oldest[topic, partition], len(self.logs[topic, partition]))

    def records(self, topic):
        return [record for (name, _), log in self.logs.items() if name == topic for record in log]

    async def follow(self, positions):
        """Yield records from these positions on, which the caller may move meanwhile."""
        while True:
            for place in list(positions):
                while (at := max(positions[place], self.oldest[place])) < len(self.logs[place]):
                    positions[place] = at + 1
                    yield self.logs[place][at]
            await asyncio.sleep(0.05)


class Table(dict):
    """A table's partition, as Faust would recover it from the changelog."""

    def __init__(self, kafka, topic, number):
        self.changelog, self.compactions = TP(topic, number), 0
        for record in kafka.logs[topic, number]:
            self.apply(record.key, record.value, record.offset)

    def apply(self, key, value, offset):
        self.pop(key, None) if value is None else self.update({key: value})

    def keys(self):
        return sorted(self)

    def compact(self):
        self.compactions += 1

    discard = dict.clear


class Assignment:
    def __init__(self, kafka, topics):
        self.generation, self.assigned, self.positions = 1, [0, 1], {}
        self._kafka, self._topics, self._tables = kafka, topics, {}

    def partitions(self):
        return self.assigned

    def tables(self, number):
        if number not in self._tables:
            names = self._topics.ledger, self._topics.tallies
            self._tables[number] = [Table(self._kafka, name, number) for name in names]
        return self._tables[number]

    def known_end(self, number):
        return len(self._kafka.logs[self._topics.packs, number])

    async def oldest(self, number):
        return self._kafka.oldest[self._topics.packs, number]

    async def seek(self, number, offset):
        self.positions[self._topics.packs, number] = offset

    async def skip_old_samples(self):
        """`Parts` reads samples from its own start on."""


class Training:
    """Trains in this process, taking `seconds`, or fails for the reason given."""

    seconds, failure, runs = 1, None, 0

    async def run(self, job, parts):
        self.runs += 1
        await asyncio.sleep(self.seconds)
        parts = [codec.decode(part, SamplePart) for part in parts]
        version = job.run(parts)
        return TrainingOutcome(self.failure or version)


class Parts:
    """One worker without its intake. It runs inside `async with`, which raises if a part fails."""

    def __init__(self, kafka, campaign=CAMPAIGN, leading=True):
        self.kafka, self.clock, self.leading = kafka, (clock := kafka.clock), leading
        topics = self.topics = Topics(campaign)
        view = self.view = ClusterView(campaign)
        counters, featurizer = Counters(CollectorRegistry()), featurizer_of(campaign)
        heard = kafka.follow({(topics.models, 0): 0} | self._from_now(topics.reports))
        control = self.control = ControlChannel(heard, topics, kafka, view, clock)
        self.assignment, self.training = Assignment(kafka, topics), Training()
        extent = partial(kafka.extent, topics.packs)
        packs = PackReader(self.assignment, Deployment(), extent, control, counters, clock)
        self.manager = PartitionManager(
            *(self.assignment, topics, view, control, kafka, packs),
            lambda number, store: Partition(number, campaign, KEY, featurizer, store),
            clock,
        )
        self.trainer = Trainer(view, control, self.training, featurizer, counters, clock)
        self.leader = Leader(topics, view, control, kafka, self.trainer, clock)
        self.intake = SimpleNamespace(lag=0)
        parts = self.intake, self.manager, self.trainer, kafka
        self._heartbeats = Heartbeats(view, control, parts, clock)

    async def __aenter__(self):
        loops = [
            self.control.run(),
            self.manager.run(),
            self.leader.run(lambda: self.leading and self.manager.stable),
            self._agent(self.assignment.positions, self.manager.take),
            self._agent(self._from_now(self.topics.samples), self.trainer.take),
            self._heartbeats.run(),
        ]
        self._loops = [asyncio.create_task(loop) for loop in loops]
        return self

    async def __aexit__(self, *_):
        for loop in self._loops:
            loop.result() if loop.done() else loop.cancel()

    def send(self, events):
        """Put events on the packs topic, as intake would."""
        positions = len(self.kafka.records(self.topics.packs)) * 10**6 + np.arange(len(events))
        arrivals = np.full(len(events), self.clock.time())
        batch = Batch(events, np.zeros(len(events), int), positions, arrivals)
        for number, pack in Packer(self.view.campaign, KEY).pack(batch):
            self.kafka.append(self.topics.packs, codec.encode(pack), number)

    def summary(self):
        return summarise(self.view, self.clock.time(), live=True)

    async def after(self, seconds):
        """Return the summary so many seconds from now."""
        await asyncio.sleep(seconds)
        return self.summary()

    async def after_a_long(self, seconds):
        """The same, but without simulating all that an idle worker does meanwhile."""
        self.clock.seconds += seconds - 3
        return await self.after(3)

    def _from_now(self, topic):
        return {(topic, 0): len(self.kafka.logs[topic, 0])}

    async def _agent(self, positions, take):
        async for record in self.kafka.follow(positions):
            await take(
                Record(record.partition, record.offset, record.timestamp / 1000, record.value)
            )
