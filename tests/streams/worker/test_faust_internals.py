"""Fails when Faust or aiokafka changes a private name that the worker relies on."""

import asyncio
import inspect
import os

import pytest
from aiokafka.consumer.fetcher import Fetcher
from faust.transport.drivers.aiokafka import AIOKafkaConsumerThread

from factionwatch.models.campaign.file import parse_campaign
from factionwatch.streams.kafka.cluster import Cluster
from factionwatch.streams.kafka.topics import Topics
from factionwatch.streams.worker.agents import create_app
from factionwatch.streams.worker.faust_internals import TablePartition, crash_reason
from support import ROOT, TREES


@pytest.fixture
def with_app(tmp_path):
    def run(check):
        async def main():
            topics = Topics(parse_campaign(TREES))
            await check(create_app(Cluster.at("127.0.0.1:9"), topics, 2, tmp_path))

        asyncio.run(main())

    return run


def test_a_table_partition_is_the_one_that_faust_recovers(with_app):
    async def check(app):
        table = app.tables["ledger"]
        first, second = TablePartition(table, 0), TablePartition(table, 1)
        first.apply(b"a", b"1", 0)
        first.apply(b"b", b"2", 1)
        first.apply(b"a", None, 2)
        first.compact()
        assert (first.keys(), first.get(b"b"), second.keys()) == ([b"b"], b"2", [])
        assert table.data[b"b"] == b"2"
        assert table.persisted_offset(first.changelog) == 2
        first.apply(b"c", b"3", 4)
        assert table.persisted_offset(first.changelog) == 2
        first.discard()
        assert (first.keys(), table.persisted_offset(first.changelog)) == ([], None)

    with_app(check)


def test_compacting_takes_an_overwritten_value_off_the_disk(with_app, tmp_path):
    async def check(app):
        def on_disk(value):
            return any(value in file.read_bytes() for file in tmp_path.rglob("*.db/*"))

        table, secret = TablePartition(app.tables["ledger"], 0), os.urandom(64)
        table.apply(b"a", secret, 0)
        table.compact()
        table.apply(b"a", b"erased", 1)
        assert on_disk(secret)
        table.compact()
        assert not on_disk(secret)

    with_app(check)


def test_a_crash_keeps_its_reason(with_app):
    async def check(app):
        await app.crash(reason := ValueError("why"))
        assert crash_reason(app) is reason

    with_app(check)


def test_the_fetch_wait_is_where_it_was(with_app):
    async def check(app):
        assert isinstance(app.consumer._thread, AIOKafkaConsumerThread)
        assert hasattr(app.consumer._thread, "_consumer")

    with_app(check)
    assert "self._fetch_max_wait_ms" in inspect.getsource(Fetcher._get_actions_per_node)


def test_no_other_module_reaches_into_faust():
    sources = [*(ROOT / "streams").rglob("*.py"), *(ROOT / "tools").rglob("*.py")]
    private = ("app._", "consumer._", "table._", "stream._", ".data._")
    users = [path.name for path in sources if any(name in path.read_text() for name in private)]
    assert users == ["faust_internals.py"]
