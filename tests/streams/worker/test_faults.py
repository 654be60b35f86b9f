"""Each test proves that its fault happened, and ends on the figures of a replay."""

import shutil

import psutil
import pytest

from support import eventually
from support.stories import Trickle, assert_settles_on, brindle, replayed
from support.workers import Fleet


@pytest.fixture(scope="module")
def expected(records, tmp_path_factory):
    return replayed(records, brindle(tmp_path_factory.mktemp("replay")))


def counting(worker, more=300):
    """Wait until the worker has counted some more posts."""
    before = worker.wait_for(bool)["posts"]["counted"]
    return worker.wait_for(lambda summary: summary["posts"]["counted"] > before + more)


def trainers(worker):
    return psutil.Process(worker.process.pid).children()


def test_kill_9_and_reading_the_topic_again(fleet, records, expected):
    worker = fleet.start().ready()
    with Trickle(fleet, records):
        assert counting(worker)["posts"]["counted"] < expected["posts"]["counted"]
        worker.kill()
        # The worst that a lost commit can do: every record is read a second time.
        eventually(fleet.rewind_intake)
        worker.start()
    assert_settles_on(worker, expected)
    assert worker.metric("records_read_total") >= len(records)


def test_kill_9_of_the_worker_that_is_retraining(fleet, records, expected):
    pair = [fleet.start(), fleet.start()]
    for worker in pair:
        worker.ready()
    with Trickle(fleet, records):
        leader = eventually(lambda: next((worker for worker in pair if trainers(worker)), None))
        (trainer,) = trainers(leader)
        trainer.suspend()  # So that the first cycle is still under way when the kill comes.
        finished = leader.metric("trainings_total")
        leader.kill()
        trainer.resume()
        assert finished == 0
        (survivor,) = set(pair) - {leader}
        lacking = survivor.wait_for(lambda summary: summary["stream"]["missing"])
        assert "Incomplete" in lacking["notes"][0]
        assert not lacking["model"]["settled"]
    assert_settles_on(survivor, expected)
    eventually(lambda: not trainer.is_running() or trainer.status() == psutil.STATUS_ZOMBIE)


def test_sigterm_then_a_deleted_then_a_corrupt_state_folder(fleet, records, expected):
    worker = fleet.start().ready()
    with Trickle(fleet, records, per_second=100):
        counted = counting(worker)["posts"]["counted"]
        worker.stop()
        assert fleet.last_score()["posts"]["counted"] >= counted
        assert fleet.unmerged_packs() == 0
        shutil.rmtree(worker.state)
        worker.start().wait_for(lambda summary: summary["posts"]["counted"] >= counted)
        worker.stop()
        files = [
            f
            for f in worker.state.rglob("*")
            if f.suffix in (".sst", ".log") or "MANIFEST" in f.name
        ]
        assert files
        for file in files:
            file.write_bytes(bytes(reversed(file.read_bytes())))
        worker.start()
    assert_settles_on(worker, expected)
    assert "The state folder is damaged" in worker.log.read_text()


def test_growing_to_three_workers_and_back(fleet, records, expected):
    first = fleet.start().ready()
    with Trickle(fleet, records, per_second=60):
        counting(first, 100)
        others = [fleet.start(), fleet.start()]
        eventually(lambda: all(len(worker.partitions()) == 2 for worker in fleet.workers))
        for worker in others:
            eventually(lambda worker=worker: worker.metric("events_processed_total"))
            assert worker.ready().summary()["posts"]["counted"] > 100
        first.stop()
        others[0].stop()
    assert_settles_on(others[1], expected)
    assert len(others[1].partitions()) == 6


def test_the_broker_restarts(start_broker, tmp_path, records, expected):
    broker = start_broker()
    with Fleet(broker.address, brindle(tmp_path), tmp_path) as fleet:
        worker = fleet.start().ready()
        with Trickle(fleet, records):
            counting(worker)
            broker.kill()
            eventually(lambda: "will be retried" in worker.log.read_text())
            eventually(lambda: worker.status("/readyz") == worker.status("/healthz") == 503)
            broker.start()
        assert_settles_on(worker, expected)
        assert worker.status("/readyz") == worker.status("/healthz") == 200


def test_the_changelog_refuses_writes(fleet, records, expected):
    worker = fleet.start().ready()
    with Trickle(fleet, records):
        counting(worker)
        fleet.configure(fleet.topics.ledger, {"max.message.bytes": 64})
        assert "max.message.bytes=64" in worker.refusal()
        assert f"Kafka refused a write to {fleet.topics.ledger}" in worker.log.read_text()
        # What Kafka refused must not be lost with the worker's memory, nor be kept on disk alone.
        assert "max.message.bytes=8388608" in fleet.run("topics", "--create").stdout
        fleet.start()
    assert_settles_on(fleet.workers[-1], expected)


def test_a_failed_retraining_keeps_the_last_model_and_shows(fleet, records, expected):
    worker = fleet.start().ready()
    with Trickle(fleet, records):
        worker.wait_for(lambda summary: summary["model"]["version"])
        trainers(worker)[0].kill()
        failed = worker.wait_for(lambda summary: summary["model"]["error"])
        assert failed["model"]["version"] > 0
        assert any("Retraining failed" in note for note in failed["notes"])
        assert worker.metric("training_failures_total") == 1
    assert assert_settles_on(worker, expected)["model"]["error"] is None
