"""Fails when aiokafka changes anything that reading in bulk, or pacing fetches, relies on."""

import asyncio
import math
import secrets
from contextlib import closing

import pytest
from aiokafka import AIOKafkaProducer, TopicPartition
from aiokafka.consumer.fetcher import FetchResult, PartitionRecords
from aiokafka.errors import CorruptRecordException
from aiokafka.record.default_records import DefaultRecordBatchBuilder
from aiokafka.record.memory_records import MemoryRecords

from factionwatch.streams.kafka.cluster import Cluster
from factionwatch.streams.worker import aiokafka_internals
from factionwatch.streams.worker.aiokafka_internals import BulkConsumer, _Results, pace_fetches


@pytest.fixture
def place(broker):
    name = f"bulk-{secrets.token_hex(4)}"
    with closing(Cluster.at(broker.address).admin()) as admin:
        admin.create_topics({name: {"num_partitions": 1}})
        admin.wait_for_topics([name])
    return TopicPartition(name, 0)


async def write(producer, place, *values):
    batch = producer.create_batch()
    for value in values:
        batch.append(key=None, value=value, timestamp=None)
    await (await producer.send_batch(batch, place.topic, partition=0))


async def read(consumer, count):
    found = []
    async with asyncio.timeout(30):
        while len(found) < count:
            for run in await consumer.runs(0.2):
                found += zip(run.offsets, run.values, strict=True)
    return found


def test_runs_hold_the_committed_records_from_the_position_on_however_compressed(broker, place):
    async def main():
        address = {"bootstrap_servers": broker.address}
        async with AIOKafkaProducer(**address, transactional_id=place.topic) as producer:
            for value in (b"kept", b"aborted", b"also kept"):
                await producer.begin_transaction()
                await write(producer, place, value)
                end = "abort" if value == b"aborted" else "commit"
                await getattr(producer, f"{end}_transaction")()
        expected = [(0, b"kept"), (4, b"also kept")]
        for codec in ("gzip", "snappy", "lz4", "zstd"):
            async with AIOKafkaProducer(**address, compression_type=codec) as producer:
                await write(producer, place, value := codec.encode() * 100, None)
            expected += [(None, value), (None, b"")]
        async with BulkConsumer(**address, isolation_level="read_committed") as consumer:
            consumer.assign([place])
            consumer.seek(place, 0)
            found = await read(consumer, len(expected))
            assert [value for _, value in found] == [value for _, value in expected]
            assert found[:2] == expected[:2]
            consumer.seek(place, found[-3][0])  # The middle of a batch.
            assert await read(consumer, 3) == found[-3:]
            assert await consumer.runs(0.2) == []
            assert await consumer.position(place) == (await consumer.end_offsets([place]))[place]

    asyncio.run(main())


def unpacked(offsets, damage=False):
    builder = DefaultRecordBatchBuilder(2, 0, 0, -1, -1, 0, 10_000)
    for offset in offsets:
        builder.append(offset, 5000, None, b"post", [])
    data, place = bytes(builder.build()), TopicPartition("posts", 0)
    batches = MemoryRecords(data.replace(b"post", b"pest") if damage else data)
    records = PartitionRecords(place, batches, [], 0, None, None, True, 1)
    _Results({place: FetchResult(place, assignment=None, partition_records=records, backoff=0)})
    return list(records)


def test_offsets_survive_compaction_and_a_producer_s_time_is_not_believed():
    (run,) = unpacked([0, 3, 4])
    assert (list(run.offsets), run.stored, run.opens_fetch) == ([0, 3, 4], math.inf, True)


def test_a_damaged_batch_is_refused():
    with pytest.raises(CorruptRecordException):
        unpacked([0], damage=True)


def test_an_idle_consumer_seldom_asks_and_still_hears_at_once(broker, place, monkeypatch):
    monkeypatch.setattr(aiokafka_internals, "SETTLING_SECONDS", 0)

    async def main():
        address = {"bootstrap_servers": broker.address}
        async with BulkConsumer(**address) as consumer, AIOKafkaProducer(**address) as producer:
            pace_fetches(consumer, [place.topic], idle_seconds=60)
            consumer.assign([place])
            consumer.seek(place, 0)
            await asyncio.sleep(0.5)
            answered = consumer.last_poll_timestamp(place)
            await asyncio.sleep(1)
            assert answered == consumer.last_poll_timestamp(place)
            await write(producer, place, b"news")
            assert await read(consumer, 1) == [(0, b"news")]

    asyncio.run(main())
