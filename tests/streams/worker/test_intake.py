import asyncio
import json
from contextlib import asynccontextmanager
from functools import partial

from aiokafka import TopicPartition
from prometheus_client import CollectorRegistry

from factionwatch.models.campaign.file import parse_campaign
from factionwatch.models.primitives import codec
from factionwatch.streams.ingest.packs import Pack, Packer
from factionwatch.streams.ingest.pseudonyms import Pseudonyms
from factionwatch.streams.kafka.topics import Topics
from factionwatch.streams.results.cluster_view import ClusterView
from factionwatch.streams.worker import gathering
from factionwatch.streams.worker.aiokafka_internals import Run
from factionwatch.streams.worker.counters import Counters
from factionwatch.streams.worker.intake import Intake
from factionwatch.streams.worker.losses import POSITION_BITS
from support import TREES
from support.simulated import CAMPAIGN, KEY, Kafka, simulate

TOPICS = Topics(CAMPAIGN)
PLACE = TopicPartition(TOPICS.posts, 0)


class Consumer:
    """The one member of a group on a posts topic of one partition."""

    def __init__(self, kafka, commit=None):
        self.last_commit = commit
        self._kafka, self._next = kafka, commit or 0

    async def runs(self, seconds):
        deadline = self._kafka.clock.monotonic() + seconds
        while not (records := self._kafka.logs[PLACE][await self.position(PLACE) :]):
            if self._kafka.clock.monotonic() >= deadline:
                return []
            await asyncio.sleep(0.001)
        self._next += len(records)
        return [Run(PLACE, [r.offset], [r.value], r.timestamp / 1000, True) for r in records]

    async def position(self, place):
        self._next = max(self._next, self._kafka.oldest[place])
        return self._next

    async def commit(self, offsets):
        self.last_commit = offsets[PLACE]

    async def committed(self, place):
        return self.last_commit

    async def beginning_offsets(self, places):
        return {PLACE: self._kafka.oldest[PLACE]}

    def last_stable_offset(self, place):
        return len(self._kafka.logs[place])

    def assignment(self):
        return {PLACE}

    def partitions_for_topic(self, topic):
        return {0}


@asynccontextmanager
async def reading(kafka, commit=None, behind=False):
    counters, packer = Counters(CollectorRegistry()), Packer(CAMPAIGN, KEY)
    source = Consumer(kafka, commit), TOPICS, 0, partial(kafka.extent, TOPICS.posts)
    intake = Intake(*source, ClusterView(CAMPAIGN), packer, kafka, counters, kafka.clock)
    running = asyncio.create_task(intake.run(lambda: behind))
    yield intake
    intake.drain()
    await running


def post(kafka, number, **more):
    value = json.dumps({"id": str(number), "author": "ann", "text": "#voteoak"}).encode()
    kafka.append(TOPICS.posts, value, **more)


def packs(kafka):
    return [codec.decode(record.value, Pack) for record in kafka.records(TOPICS.packs)]


def test_an_offset_is_committed_only_once_kafka_has_its_pack():
    async def scenario(clock):
        kafka = Kafka(clock)
        kafka.latency = 10
        post(kafka, 1)
        async with reading(kafka) as intake:
            await asyncio.sleep(9)
            assert (intake.consumer.last_commit, intake.lag, packs(kafka)) == (None, 1, [])
            await asyncio.sleep(2)
            assert (intake.consumer.last_commit, intake.lag, len(packs(kafka))) == (1, 0, 1)

    simulate(scenario)


def test_a_trickle_is_gathered_and_for_longer_while_the_agents_are_behind():
    async def scenario(clock):
        counts = []
        for behind in (False, True):
            async with reading(kafka := Kafka(clock), behind=behind):
                for number in range(300):
                    post(kafka, number)
                    await asyncio.sleep(0.01)
                await asyncio.sleep(1)
            assert sum(len(pack.rows) for pack in packs(kafka)) == 300
            counts.append(len(packs(kafka)))
        assert counts == [21, 7]  # Three seconds, in turns of 0.15 s and of 0.5 s.

    simulate(scenario)


def test_every_item_keeps_its_record_s_offset_however_the_records_are_cut_into_batches(monkeypatch):
    monkeypatch.setattr(gathering, "MOST_ITEMS", 4)
    monkeypatch.setattr(gathering, "CACHED_ITEMS", 3)
    line = json.dumps({"id": "1", "author": "ann", "text": "oak"}).encode()
    values = [line, b"\n".join([line] * 3), line, line + b"\n{"]
    packer = Packer(parse_campaign(TREES), Pseudonyms("key"))
    first, second = (gathering.Gathering(packer, 0, lambda: 60) for _ in range(2))
    assert second.add(first.add(Run(PLACE, [4, 5, 8, 9], values, 50.0, True))) is None
    (_, one), (_, two), (_, noted) = *first.packs(), *second.packs()
    positions = [*one.positions, *two.positions, noted.notes[0].position]
    places = [divmod(position, 2**POSITION_BITS) for position in positions]
    assert places == [(4, 0), (5, 0), (5, 1), (5, 2), (8, 0), (9, 0), (9, 1)]
    assert (first.ends, second.ends, one.rows["arrived"][0]) == ({PLACE: 6}, {PLACE: 10}, 50)
    ((letter,),) = second.letters
    assert (letter[0], dict(letter[1])["origin"]) == (b"{", f"{PLACE.topic}:0:9".encode())


def test_damaged_text_is_repaired_as_in_a_replay():
    line = json.dumps({"id": "1", "author": "ann", "text": "#votÃ© <U+00E9>"}).encode()
    gathered = gathering.Gathering(Packer(parse_campaign(TREES), Pseudonyms("key")), 0, lambda: 60)
    gathered.add(
        Run(
            PLACE,
            [0, 1],
            [line.replace(b" <U+00E9>", b""), line.replace(b"\\u00c3\\u00a9", b"e")],
            50.0,
            True,
        )
    )
    assert [pack.texts for _, pack in gathered.packs()] == [["#voté", "#vote é"]]


def test_records_that_come_again_after_a_rebalance_go_in_a_pack_of_their_own():
    async def scenario(clock):
        post(kafka := Kafka(clock), 1)
        async with reading(kafka) as intake:
            runs = intake.consumer.runs

            async def twice(seconds):
                return await runs(seconds) * 2

            intake.consumer.runs = twice
            await asyncio.sleep(1)
        assert [pack.positions.tolist() for pack in packs(kafka)] == [[0], [0]]

    simulate(scenario)


def test_a_backlog_goes_in_full_batches_with_every_record_once(monkeypatch):
    monkeypatch.setattr(gathering, "MOST_ITEMS", 4)

    async def scenario(clock):
        kafka = Kafka(clock)
        for number in range(10):
            post(kafka, number)
        async with reading(kafka) as intake:
            await asyncio.sleep(1)
        offsets = [(pack.positions >> POSITION_BITS).tolist() for pack in packs(kafka)]
        assert offsets == [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9]]
        assert (intake.consumer.last_commit, intake.lag) == (10, 0)

    simulate(scenario)
