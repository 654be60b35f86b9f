"""The reports and models topics, which every worker reads in full."""

import asyncio
import logging
import time
from contextlib import suppress

from aiokafka import AIOKafkaConsumer, TopicPartition

from ...models import codec
from ..board import Board
from ..kafka import Cluster
from ..model_topic import ReleaseReader, chunked
from ..release import Release
from ..reports import Message, Pulse, SampleRequest, Survey, SurveyRequest
from ..topics import Topics
from .sender import Sender

log = logging.getLogger(__name__)


class Bus:
    def __init__(self, cluster: Cluster, topics: Topics, sender: Sender, board: Board) -> None:
        self.consumer = AIOKafkaConsumer(**cluster.settings, auto_offset_reset="earliest")
        self.latest_release = board.newest.release  # Perhaps of the campaign before a change.
        # Each is a new object whenever it is asked, though it may equal the one before.
        self.sample_request: SampleRequest | None = None
        self.survey_request: SurveyRequest | None = None
        self.news = asyncio.Event()
        self._topics = topics
        self._sender = sender
        self._board = board
        self._releases = ReleaseReader()

    async def catch_up(self) -> None:
        """Find the newest model. Old reports are of no use."""
        models, reports = (
            TopicPartition(t, 0) for t in (self._topics.models, self._topics.reports)
        )
        self.consumer.assign([models, reports])
        ends = await self.consumer.end_offsets([models, reports])
        self.consumer.seek(reports, ends[reports])
        while await self.consumer.position(models) < ends[models]:
            for record in (await self.consumer.getmany(models, timeout_ms=100)).get(models, []):
                with suppress(codec.DamagedDataError):
                    release = self._releases.add(record.value or b"")
                    self.latest_release = release or self.latest_release
        self._board.add_release(self.latest_release)

    async def run(self) -> None:
        async for record in self.consumer:
            try:
                if record.topic == self._topics.reports:
                    self._receive(codec.decode(record.value or b"", Message))  # pyright: ignore
                elif release := self._releases.add(record.value or b""):
                    self.latest_release = release
                    self._board.add_release(release)
            except codec.DamagedDataError as error:
                log.warning("Passing over a record on %s: %s", record.topic, error)
            self.news.set()

    async def tell(self, message: Message) -> None:
        await self._sender.send(self._topics.reports, codec.encode(message))

    async def publish(self, release: Release) -> None:
        for key, value in chunked(release):
            await self._sender.send(self._topics.models, value, key=key)

    def _receive(self, message: Message) -> None:
        match message:
            case Pulse():
                self._board.add_pulse(message, time.time())
            case Survey():
                self._board.add_survey(message)
            case SurveyRequest():
                self.survey_request = message
            case SampleRequest():
                self.sample_request = message
