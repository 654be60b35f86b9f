import json

from factionwatch.streams.worker.leader import AGGREGATES_SECONDS, IDLE_SECONDS
from factionwatch.streams.worker.trainer import SAMPLE_SECONDS
from support.simulated import Kafka, Parts, posts, simulate


def scores(worker):
    return worker.kafka.records(worker.topics.scores)


def losing(worker, lost):
    """Make Kafka drop the records for which `lost(topic, value)`, until the list is emptied."""
    append, faults = worker.kafka.append, [lost]

    def unless_lost(topic, value, *more, **options):
        if not any(lost(topic, value or b"") for lost in faults):
            return append(topic, value, *more, **options)
        return 0

    worker.kafka.append = unless_lost
    return faults


def test_the_leader_publishes_a_change_at_once_and_no_change_now_and_then():
    async def scenario(clock):
        async with Parts(Kafka(clock)) as worker:
            await worker.after(10)
            before = len(scores(worker))
            await worker.after(2 * IDLE_SECONDS + 3)
            assert len(scores(worker)) - before == 2
            worker.send(posts("ann"))
            await worker.after(0.6)
            assert json.loads(scores(worker)[-1].value)["posts"]["counted"] == 1

    simulate(scenario)


def test_a_worker_that_does_not_lead_publishes_and_trains_nothing():
    async def scenario(clock):
        async with Parts(Kafka(clock), leading=False) as worker:
            worker.send(posts("ann"))
            assert (await worker.after(10)).posts.counted == 1
            assert (scores(worker), worker.training.runs) == ([], 0)

    simulate(scenario)


def test_aggregates_that_were_lost_are_asked_for_again():
    async def scenario(clock):
        async with Parts(Kafka(clock)) as worker:
            faults = losing(worker, lambda _, value: b"cumulative" in value)
            worker.send(posts("ann"))
            await worker.after(5)
            faults.clear()
            assert (await worker.after_a_long(AGGREGATES_SECONDS - 10)).window is None
            assert (await worker.after(10)).window.accounts == 1

    simulate(scenario)


def test_training_waits_for_both_new_posts_and_its_period():
    async def scenario(clock):
        async with Parts(Kafka(clock)) as worker:
            worker.send(posts("ann"))
            assert (await worker.after(5)).model.version == 1
            worker.send(posts("bob"))
            waiting = await worker.after(24)
            assert (waiting.model.version, waiting.model.settled) == (1, False)
            assert (await worker.after(5)).model.version == 2
            assert (await worker.after_a_long(600)).model.settled
            assert worker.training.runs == 2

    simulate(scenario)


def test_a_sample_that_was_lost_is_asked_for_again_late_or_after_a_rebalance():
    async def scenario(clock):
        async with Parts(Kafka(clock)) as worker:
            faults = losing(worker, lambda topic, _: topic == worker.topics.samples)
            worker.send(posts("ann"))
            await worker.after(2)
            first = worker.control.sample_request
            await worker.after_a_long(SAMPLE_SECONDS - 5)
            assert worker.control.sample_request is first is not None
            await worker.after(10)
            assert worker.control.sample_request.id != first.id
            faults.clear()
            worker.leader.start_afresh()
            assert (await worker.after(3)).model.version == 1

    simulate(scenario)


def test_a_failed_training_shows_until_the_next_succeeds():
    async def scenario(clock):
        async with Parts(Kafka(clock)) as worker:
            worker.training.failure = "out of memory"
            worker.send(posts("ann"))
            failed = (await worker.after(25)).model
            assert (failed.version, failed.error, worker.training.runs) == (0, "out of memory", 1)
            worker.training.failure = None
            mended = (await worker.after(10)).model
            assert (mended.version, mended.error) == (1, None)

    simulate(scenario)
