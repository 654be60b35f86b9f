"""Topics that are deleted, wiped or rolled back. Each test shows that Kafka really lost records."""

import shutil
import subprocess

import pytest

from support import eventually
from support.stories import Trickle, brindle
from support.workers import Fleet, votes


def gaps(summary):
    return [gap["reason"] for gap in summary["source"]["gaps"]]


def holding(fleet, count):
    """Return a stopped worker that has merged so many posts, in several packs."""
    worker = fleet.start()
    for part in range(3):
        fleet.produce(votes(range(part * count // 3, (part + 1) * count // 3)))
        worker.settles_at((part + 1) * count // 3)
    worker.stop()
    return worker


def test_posts_in_new_posts_and_packs_topics_are_not_taken_for_old_ones(small):
    worker, topics = holding(small, 600), small.topics
    before = small.survey().extents[topics.packs, 0].end
    small.delete(topics.posts, topics.packs)
    small.produce(votes(range(600, 2100)))
    assert "no worker has answered yet" in small.run("forget", "voter5").stdout
    summary = worker.start().settles_at(2099)
    assert small.survey().extents[topics.packs, 0].end < before
    assert (summary["posts"]["removed"], summary["posts"]["duplicate"]) == (1, 0)
    assert "made again" in gaps(summary)[0]
    worker.stop()
    shutil.rmtree(worker.state)
    assert worker.start().settles_at(2099)["posts"] == summary["posts"]


def test_every_other_topic_can_be_deleted_under_running_workers_with_nothing_lost(small):
    pair, topics = [small.start(), small.start()], small.topics
    small.produce(votes(range(300)))
    for worker in pair:
        worker.settles_at(300)
    with Trickle(small, votes(range(300, 900)), per_second=50):
        small.delete(*topics.of_workers.keys() - {topics.posts})
        for worker in pair:
            eventually(lambda worker=worker: worker.log.read_text().count("Reading t") > 1)
    for worker in pair:
        summary = worker.settles_at(900)
        assert (summary["posts"]["duplicate"], summary["posts"]["removed"]) == (0, 0)
        assert gaps(summary) == []
    assert small.settings(topics.ledger)["cleanup.policy"] == "compact"


@pytest.mark.parametrize("folder", ["kept", "deleted"])
def test_the_posts_topic_alone_is_enough_though_its_group_has_read_it(small, folder):
    worker, topics = holding(small, 30), small.topics
    small.delete(*topics.of_workers.keys() - {topics.posts})
    if folder == "deleted":
        shutil.rmtree(worker.state)
    assert gaps(worker.start().settles_at(30)) == []


def test_a_lost_ledger_is_rebuilt_from_what_is_left_and_the_rest_is_a_gap(small):
    worker, topics = holding(small, 300), small.topics
    for number in (0, 1):
        small.truncate(topics.posts, partition=number)
        small.truncate(topics.packs, partition=number)
    small.produce(votes(range(300, 400)))
    small.delete(topics.ledger)
    assert "Kafka lost the stored posts" in gaps(worker.start().settles_at(100))


def test_a_lost_identity_comes_back_only_from_a_folder_that_knew_it(small):
    worker = holding(small, 30)
    small.delete(small.topics.identity)
    assert "nothing shows how the posts" in small.start().refusal()
    assert "FACTIONWATCH_KEY" in worker.start(FACTIONWATCH_KEY="another").refusal()
    assert gaps(worker.start().settles_at(30)) == []


def test_a_ledger_that_is_ahead_of_its_packs_has_them_read_again(small):
    """As on a cluster that gives its topics no ids, so that only the offsets tell."""
    no_ids = "from factionwatch.streams.worker import joining; joining._ids = lambda *_: {}"
    worker = small.start(prelude=no_ids)
    for count in range(1, 5):
        small.produce(votes(range(count * 20)))
        worker.settles_at(count * 20)
    worker.stop()
    small.delete(small.topics.packs)
    worker.start(prelude=no_ids)
    eventually(lambda: "fewer packs than the ledger" in worker.log.read_text())
    small.produce(votes(range(80, 100)))
    worker.settles_at(100)


@pytest.fixture
def own(start_broker, tmp_path):
    """A broker to wipe or roll back, its data folder, and a fleet on it."""
    broker, campaign = start_broker(), brindle(tmp_path, method='"hashtags"', partitions=2)
    with Fleet(broker.address, campaign, tmp_path) as fleet:
        yield broker, broker.folder / "data", fleet
    broker.kill()


def test_the_broker_is_wiped_under_a_running_worker(own):
    broker, data, fleet = own
    fleet.produce(votes(range(50)))
    worker = fleet.start()
    worker.settles_at(50)
    before = fleet.survey().ids
    broker.kill()
    shutil.rmtree(data)
    broker.start()
    eventually(lambda: "Made again" in worker.log.read_text())
    fleet.produce(votes(range(50, 80)))
    assert gaps(worker.settles_at(30)) == ["Kafka lost the stored posts"]
    assert not set(before.values()) & set(fleet.survey().ids.values())
    assert fleet.settings(fleet.topics.ledger)["cleanup.policy"] == "compact"
    assert len([child for child in worker.state.iterdir() if child.is_dir()]) == 1


def test_a_snapshot_is_restored_under_state_folders_that_are_ahead_of_it(own, tmp_path):
    broker, data, fleet = own
    first = holding(fleet, 90)
    subprocess.run(["cp", "-R", data, tmp_path / "snapshot"], check=True)  # Keeps files sparse.
    fleet.produce(votes(range(90, 120)))
    later = first.start().settles_at(120)
    first.stop()
    shutil.copytree(first.state, tmp_path / "ahead")
    ahead = fleet.survey().extents[fleet.topics.ledger, 0].end
    broker.kill()
    shutil.rmtree(data)
    (tmp_path / "snapshot").rename(data)
    broker.start()
    assert eventually(fleet.survey).extents[fleet.topics.ledger, 0].end < ahead
    (gap,) = first.start().wait_for(gaps)["source"]["gaps"]
    assert gap["reason"].startswith("Kafka was restored from a back-up")
    assert gap["start"] <= later["source"]["last_post"] <= gap["end"]
    first.settles_at(90)

    # Once Kafka has given the same offsets to other records, they alone no longer tell.
    count = 90
    while min(fleet.survey().extents[fleet.topics.ledger, n].end for n in (0, 1)) <= ahead + 2:
        fleet.produce(votes(range(1000 + count, 1020 + count), "#votebridge"))
        expected = first.settles_at(count := count + 20)
    first.stop()
    shutil.rmtree(first.state)
    (tmp_path / "ahead").rename(first.state)
    assert first.start().settles_at(count)["factions"] == expected["factions"]
    assert first.log.read_text().count(f"differs from {fleet.topics.ledger}:0") == 2
