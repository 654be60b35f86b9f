"""Fails when Faust changes an internal name that the worker relies on."""

import ast
import asyncio
import inspect
import os

import pytest
from faust.transport.drivers.aiokafka import AIOKafkaConsumerThread
from faust.types import TP

from factionwatch.models.campaign.file import parse_campaign
from factionwatch.streams.kafka.cluster import Cluster
from factionwatch.streams.kafka.topics import Topics
from factionwatch.streams.worker.agents import Agents
from factionwatch.streams.worker.faust_internals import TablePartition
from support import ROOT, TREES


@pytest.fixture
def with_app(tmp_path):
    def run(check):
        async def main():
            topics = Topics(parse_campaign(TREES))
            agents = Agents(Cluster.at("127.0.0.1:9"), topics, 2, tmp_path)  # Never started.
            await check(agents._app, agents.assignment)

        asyncio.run(main())

    return run


def test_a_table_partition_is_the_one_that_faust_recovers(with_app):
    async def check(app, assignment):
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
        assert (first.on_disk, first.last_offset) == (True, 2)
        first.discard()
        assert not first.on_disk
        assert (first.keys(), table.persisted_offset(first.changelog)) == ([], None)

    with_app(check)


def test_compacting_takes_an_overwritten_value_off_the_disk(with_app, tmp_path):
    async def check(app, assignment):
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
    async def check(app, assignment):
        await app.crash(reason := ValueError("why"))
        with pytest.raises(RuntimeError, match="why") as raised:
            await assignment.raise_on_crash()
        assert raised.value.__cause__ is reason

    with_app(check)


def test_a_generation_counts_only_between_recovery_and_the_next_rebalance(with_app):
    async def check(app, assignment):
        assert (assignment.generation, assignment.partitions()) == (None, [])
        assert not assignment.leading
        app.tables.on_actives_ready()
        assert assignment.generation == app.consumer_generation_id is not None
        app.on_rebalance_start()
        assert assignment.generation is None

    with_app(check)


def test_the_consumer_is_as_it_was(with_app):
    async def check(app, assignment):
        assert isinstance(app.consumer._thread, AIOKafkaConsumerThread)
        assert hasattr(app.consumer._thread, "_consumer")
        place = TP("topic", 0)
        for name, *arguments in [
            ("highwater",),
            ("highwaters",),
            ("earliest_offsets",),
            ("seek", 0),
        ]:
            inspect.signature(method := getattr(app.consumer, name)).bind(place, *arguments)
            assert inspect.iscoroutinefunction(method) == (name != "highwater")

    with_app(check)


def nodes(path):
    return list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))


def imports_faust(path):
    imports = [n for n in nodes(path) if isinstance(n, ast.Import | ast.ImportFrom)]
    return any(ast.unparse(n).split()[1].split(".")[0] in ("faust", "mode") for n in imports)


def test_only_one_module_uses_more_of_faust_than_its_user_guide_shows():
    sources = sorted((ROOT / "streams").rglob("*.py"))
    assert [p.name for p in sources if imports_faust(p)] == ["agents.py", "faust_internals.py"]

    def used(path, owners):
        attributes = [n for n in nodes(path) if isinstance(n, ast.Attribute)]
        return {n.attr for n in attributes if ast.unparse(n.value).split(".")[-1] in owners}

    agents = ROOT / "streams" / "worker" / "agents.py"
    assert used(agents, ("faust", "app", "_app", "stream", "event", "message")) == {
        *("App", "Table", "topic", "agent", "start", "stop", "events", "message"),
        *("partition", "offset", "timestamp", "value"),
    }
    # Nor does any other module take the app or a store from the classes that hold them.
    for path in (path for path in sources if not imports_faust(path)):
        private = [n for n in nodes(path) if getattr(n, "attr", "") in ("_app", "_store")]
        assert {ast.unparse(n.value) for n in private} <= {"self"}, path


def test_progress_follows_what_recovery_reads(with_app):
    async def check(app, assignment):
        before = assignment.progress
        assert "offsets[tp] = offset" in inspect.getsource(type(app.tables.recovery))
        app.tables.recovery.active_offsets[TP("ledger", 0)] = 5
        assert assignment.progress != before

    with_app(check)
