import asyncio
import time

import numpy as np
import pytest
from msgspec.structs import replace

from factionwatch.models.primitives import codec
from factionwatch.streams.state.snapshot import MANIFEST, TallyBucket
from factionwatch.streams.worker.partition_task import PartitionTask
from support.simulated import CAMPAIGN, Kafka, Parts, posts, simulate

OAKS, ELMS = posts(*"abcdef"), posts(*"ghi", text="#voteelm")


async def holding_nine(kafka):
    async with Parts(kafka) as worker:
        worker.send(OAKS + ELMS)
        assert (await worker.after(12)).model.settled
    return worker


@pytest.fixture
def slow_loading(monkeypatch):
    """Indexing a ledger takes ten seconds."""
    load = PartitionTask.load

    async def slowly(task, *more):
        await asyncio.sleep(10)
        await load(task, *more)

    return lambda: monkeypatch.setattr(PartitionTask, "load", slowly)


def test_a_pack_that_is_delivered_again_counts_once():
    async def scenario(clock):
        async with Parts(Kafka(clock)) as worker:
            worker.send(OAKS)
            await worker.after(1)
            for number in (0, 1):
                await worker.assignment.seek(number, 0)
            summary = await worker.after(1)
            assert all(worker.assignment.positions.values())
            assert (summary.posts.counted, summary.posts.duplicate) == (6, 0)

    simulate(scenario)


def test_a_pack_that_faust_dropped_is_fetched_again():
    async def scenario(clock):
        async with Parts(Kafka(clock)) as worker:
            await worker.after(1)
            worker.send(posts("a", id="1"))
            worker.send(posts("a", id="2"))
            worker.assignment.positions.update(dict.fromkeys(worker.assignment.positions, 1))
            summary = await worker.after(1)
            assert (summary.posts.counted, summary.source.gaps) == (2, [])

    simulate(scenario)


def test_posts_expire_on_their_day():
    async def scenario(clock):
        async with Parts(Kafka(clock)) as worker:
            worker.send(OAKS)
            assert (await worker.after_a_long(86_400 - 5)).posts.counted == 6
            summary = await worker.after(10)
            assert (summary.posts.counted, summary.stream.expired) == (0, 6)

    simulate(scenario)


async def compactions(worker, tables, expected):
    """Tables are compacted in a real thread, which the simulated clock does not wait for."""
    for _ in range(500):
        if all(table.compactions >= expected for table in tables):
            break
        time.sleep(0.01)
        await worker.after(0.1)
    await worker.after(1)
    return [table.compactions for table in tables]


def test_soon_and_then_each_hour_own_tables_are_compacted_and_those_that_moved_are_deleted():
    async def scenario(clock):
        async with Parts(Kafka(clock)) as worker:
            worker.send(OAKS + ELMS)
            await worker.after(7)
            worker.assignment.assigned, worker.assignment.generation = [0], 2
            worker.manager.drop_unassigned([0])
            own, moved = map(worker.assignment.tables, (0, 1))
            assert (await worker.after_a_long(280)).stream.missing == [1]
            assert all(moved)
            assert [table.compactions for table in own] == [0, 0]
            await worker.after(20)
            assert await compactions(worker, own, 1) == [1, 1]
            assert all(own)
            assert not any(moved)
            await worker.after_a_long(3600)
            assert await compactions(worker, own, 2) == [2, 2]

    simulate(scenario)


def test_saved_tallies_are_served_while_loading_and_never_as_current(slow_loading):
    async def scenario(clock):
        before = (await holding_nine(kafka := Kafka(clock))).summary()
        slow_loading()
        async with Parts(kafka) as worker:
            worker.send(posts("j"))
            for _ in range(19):
                saved = await worker.after(1)
                assert saved.stream.missing == saved.stream.restoring != []
                assert "Restoring" in saved.notes[1]
                assert (saved.model.settled, worker.manager.recovered) == (False, False)
                assert (saved.factions, saved.posts) == (before.factions, before.posts)
            assert worker.training.runs == 0
            now = await worker.after(10)
            assert (now.posts.counted, now.model.settled, now.stream.restoring) == (10, True, [])

    simulate(scenario)


@pytest.mark.parametrize("fault", ["another model", "half written", "no manifest"])
def test_tallies_that_cannot_be_trusted_are_not_served(slow_loading, fault):
    async def scenario(clock):
        tallies = (await holding_nine(kafka := Kafka(clock))).topics.tallies
        other = codec.encode(TallyBucket(np.ones(1, np.uint64), np.ones((1, 17), np.float32)))
        for number in (0, 1):
            if fault != "another model":
                kafka.append(tallies, other, number, key=b"0")
            if fault == "no manifest":  # As the first release left the table.
                kafka.append(tallies, None, number, key=MANIFEST)
        campaign = replace(CAMPAIGN, window_hours=2) if fault == "another model" else CAMPAIGN
        slow_loading()
        async with Parts(kafka, campaign) as worker:
            await worker.after(9)
            assert worker.view.reports == {}
            summary = await worker.after(20)
            assert (summary.factions["Elm"].accounts, summary.model.settled) == (3, True)

    simulate(scenario)
