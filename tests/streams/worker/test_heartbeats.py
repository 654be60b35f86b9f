import asyncio
import json
from contextlib import AsyncExitStack

from msgspec.structs import replace

from factionwatch.models.primitives import codec
from factionwatch.streams.results.cluster_view import STALE_SECONDS
from factionwatch.streams.results.heartbeat import Heartbeat
from factionwatch.streams.worker.heartbeats import BURST, HEARTBEATS_A_SECOND
from support.simulated import CAMPAIGN, Kafka, Parts, posts, simulate


def owning(kafka, partitions, campaign=CAMPAIGN, leading=False):
    worker = Parts(kafka, campaign, leading)
    worker.assignment.assigned = partitions
    return worker


async def sent_during(worker, seconds):
    before = len(worker.kafka.records(worker.topics.reports))
    await asyncio.sleep(seconds)
    return [record.value for record in worker.kafka.records(worker.topics.reports)[before:]]


def test_an_idle_worker_sends_no_figures_until_a_newcomer_asks():
    async def scenario(clock):
        async with owning(kafka := Kafka(clock), [0, 1]) as first:
            first.send(posts("ann", "bob"))
            await first.after(5)
            idle = await sent_during(first, 20)
            assert (len(idle), first.summary().stream.missing) == (10, [])
            assert max(map(len, idle)) < 120
            async with owning(kafka, []) as second:
                summary = await second.after(0.5)
                assert (summary.posts.counted, summary.stream.missing) == (2, [])

    simulate(scenario)


def test_a_worker_that_missed_some_figures_is_not_told_that_the_old_ones_hold():
    async def scenario(clock):
        async with owning(kafka := Kafka(clock), [0, 1]) as first, owning(kafka, []) as second:
            await first.after(5)
            hear, second.view.add_heartbeat = second.view.add_heartbeat, lambda *_: None
            first.send(posts("ann"))
            assert (await second.after(1)).posts.counted == 0
            second.view.add_heartbeat = hear
            assert (await second.after(5)).posts.counted == 1

    simulate(scenario)


def test_a_dead_worker_is_missed_on_the_scores_topic_within_seconds():
    async def scenario(clock):
        def missing():
            return json.loads(kafka.records(leader.topics.scores)[-1].value)["stream"]["missing"]

        async with owning(kafka := Kafka(clock), [0], leading=True) as leader:
            async with owning(kafka, [1]):
                await leader.after(20)
                assert missing() == []
            await leader.after(STALE_SECONDS + 1.1)
            assert missing() == [1]

    simulate(scenario)


def test_beside_a_worker_of_the_first_release_every_heartbeat_is_whole():
    async def scenario(clock):
        async with owning(Kafka(clock), [0, 1]) as worker:
            await worker.after(5)
            await worker.control.send(
                Heartbeat("old", worker.view.newest.version.fingerprint, 0, [])
            )
            beats = [codec.decode(value, Heartbeat) for value in await sent_during(worker, 4.5)]
            assert [len(beat.reports) for beat in beats] == [2, 2]

    simulate(scenario)


def test_busy_workers_send_no_more_heartbeats_together_for_being_many():
    async def scenario(clock):
        kafka, campaign = Kafka(clock), replace(CAMPAIGN, partitions=8)
        async with AsyncExitStack() as stack:
            workers = [
                await stack.enter_async_context(owning(kafka, [n], campaign)) for n in range(8)
            ]
            await workers[0].after(3)
            sending = asyncio.create_task(sent_during(workers[0], 5))
            while not sending.done():
                for worker in workers:
                    worker.intake.lag += 1
                    worker.intake.on_change()
                await asyncio.sleep(0.05)
            assert 40 < len(sending.result()) <= 5 * HEARTBEATS_A_SECOND + 8 * BURST

    simulate(scenario)
