"""The reports and models topics, which every worker reads in full."""

import logging
from collections.abc import Callable
from contextlib import suppress

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition

from ...models.primitives import codec
from ..kafka.messages import Message
from ..kafka.model_topic import ModelReader, chunked
from ..kafka.topics import ROLL, Topics
from ..results.cluster_view import ClusterView
from ..results.heartbeat import Heartbeat
from ..state.aggregates import Aggregates, AggregatesRequest
from ..training.model_version import ModelVersion
from ..training.sampling import SampleRequest
from .clock import Clock
from .producer import Producer
from .wakeup import Wakeup

log = logging.getLogger(__name__)


class ControlChannel:
    """Carries heartbeats, requests and models between the workers, and into the cluster view."""

    def __init__(
        self,
        consumer: AIOKafkaConsumer,
        topics: Topics,
        producer: Producer,
        view: ClusterView,
        clock: Clock,
    ) -> None:
        self.consumer = consumer
        self.latest_version = view.newest.version  # Perhaps of the campaign before a change.
        # Each is a new object whenever it is asked, though it may equal the one before.
        self.sample_request: SampleRequest | None = None
        self.aggregates_request: AggregatesRequest | None = None
        self.asked = False  # Whether some worker waits for this one's whole heartbeat.
        self.on_asked: Callable[[], None] = lambda: None
        self.news, self.jobs = Wakeup(), Wakeup()  # For the leader, and for the partition manager.
        self._topics = topics
        self._producer = producer
        self._view = view
        self._clock = clock
        self._versions = ModelReader()
        self._chunk_keys: set[bytes] = set()  # Those that have a value on the models topic.

    async def catch_up(self) -> None:
        """Read the stored models to find the newest, and skip the old reports."""
        models, reports = (
            TopicPartition(t, 0) for t in (self._topics.models, self._topics.reports)
        )
        self.consumer.assign([models, reports])
        ends = await self.consumer.end_offsets([models, reports])
        self.consumer.seek(reports, ends[reports])
        while await self.consumer.position(models) < ends[models]:
            for record in (await self.consumer.getmany(models, timeout_ms=100)).get(models, []):
                with suppress(codec.DamagedDataError):
                    version = self._add_chunk(record)
                    self.latest_version = version or self.latest_version
        self._view.add_version(self.latest_version)

    async def run(self) -> None:
        """Pass on each record of the two topics as it comes."""
        async for record in self.consumer:
            try:
                if record.topic == self._topics.reports:
                    self._receive(codec.decode(record.value or b"", Message))  # pyright: ignore
                elif version := self._add_chunk(record):
                    self.latest_version = version
                    self._view.add_version(version)
                    self.jobs()
            except codec.DamagedDataError as error:
                log.warning("Passing over a record on %s: %s", record.topic, error)
            self.news()

    async def send(self, message: Message) -> None:
        """Send a message to every worker, this one included."""
        await self._producer.send(self._topics.reports, codec.encode(message))

    async def publish(self, version: ModelVersion) -> None:
        """Send a model version to every worker, and store it for those that start later."""
        chunks = dict(chunked(version))
        # A larger model's last chunks would otherwise stay for ever, with the names that it held.
        leftovers = dict.fromkeys(self._chunk_keys - chunks.keys())
        for key, value in (chunks | leftovers).items():
            await self._producer.send(self._topics.models, value, key=key)

    async def roll_models(self) -> None:
        """Let Kafka compact the models topic, though no new model has been written to it."""
        await self._producer.send(self._topics.models, ROLL[1], key=ROLL[0])

    def _add_chunk(self, record: ConsumerRecord) -> ModelVersion | None:
        if not record.value:
            self._chunk_keys -= {record.key}
            return None
        self._chunk_keys |= {record.key} if record.key else set()
        return self._versions.add(record.value)

    def _receive(self, message: Message) -> None:
        match message:
            case Heartbeat():
                self._view.add_heartbeat(message, self._clock.time())
                if message.asks:
                    self.asked = True
                    self.on_asked()
            case Aggregates():
                self._view.add_aggregates(message)
            case AggregatesRequest():
                self.aggregates_request = message
                self.jobs()
            case SampleRequest():
                self.sample_request = message
                self.jobs()
