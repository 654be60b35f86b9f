import json
import random
import time

import numpy as np
import pytest

from factionwatch.models.primitives import codec
from factionwatch.streams.ingest.pseudonyms import Pseudonyms
from factionwatch.streams.state.snapshot import TallyBucket
from support import eventually, run
from support.stories import assert_settles_on, brindle, replayed
from support.workers import KEY, Fleet


def test_iom_nn_settles_on_the_replay_everywhere(broker, tmp_path, records):
    campaign = brindle(tmp_path, method='"iom-nn"')
    with Fleet(broker.address, campaign, tmp_path) as fleet:
        fleet.produce(records)
        worker = fleet.start()
        expected = replayed(records, campaign)
        live = assert_settles_on(worker, expected)
        assert live["model"]["iteration"] >= 2

        share = pytest.approx(expected["factions"]["Bridge"]["share"], abs=0.005)
        assert worker.metric("share_ratio", faction="Bridge") == share
        assert worker.metric("training_cpu_seconds_total") > 0
        eventually(lambda: fleet.last_score()["model"]["settled"])
        assert fleet.last_score()["factions"]["Bridge"]["share"] == share
        place = ["--campaign", campaign, "--broker", broker.address]
        assert f"{live['posts']['counted']:,} counted" in run("watch", "--once", *place).stdout
        answer = run("classify", "puffins heritage tolls", "--json", *place).stdout
        assert json.loads(answer)["faction"] == "Ferry"

        dead = fleet.records(fleet.topics.dead_letters)
        assert [record.value for record in dead] == [b'{"id": "1", "auth'] * 3
        assert dict(dead[0].headers)["reason"].decode() in live["posts"]["skipped"]


def test_the_input_sent_twice_and_shuffled_counts_once(fleet, records):
    twice = records * 2
    random.Random(1).shuffle(twice)
    worker = fleet.start()
    fleet.produce(twice)
    live = assert_settles_on(worker, replayed(records * 2, fleet.campaign_file))
    once = replayed(records, fleet.campaign_file)
    assert live["posts"]["counted"] == once["posts"]["counted"]
    assert live["factions"]["Ferry"] == pytest.approx(once["factions"]["Ferry"], abs=0.005)


def test_scores_move_from_the_first_seeded_post_with_no_retraining(broker, tmp_path):
    campaign = brindle(tmp_path, retrain_seconds=3600, silent_seconds=1, method='"hashtags"')
    with Fleet(broker.address, campaign, tmp_path) as fleet:
        worker = fleet.start().ready()
        assert worker.summary()["factions"]["Ferry"]["share"] is None
        fleet.produce([{"id": "1", "author": "ann", "text": "go #voteferry, puffins"}])
        first = worker.wait_for(lambda s: s["model"]["settled"] and s["posts"]["counted"])
        assert first["factions"]["Ferry"]["share"] == 1

        fleet.produce([{"id": "2", "author": "bob", "text": "#votebridge"}])
        eventually(lambda: fleet.last_score()["factions"]["Ferry"]["share"] == 0.5)
        assert fleet.last_score()["model"]["version"] == first["model"]["version"]
        assert "silent" in worker.wait_for(lambda s: s["source"]["silent"])["notes"][0]

        def tallied():
            latest = {(r.partition, r.key): r.value for r in fleet.records(fleet.topics.tallies)}
            buckets = [
                codec.decode(value, TallyBucket)
                for (_, key), value in latest.items()
                if key.isdigit() and value
            ]
            return {a: t[:2].tolist() for b in buckets for a, t in zip(b.accounts, b.tallies)}  # noqa: B905

        ann, bob = Pseudonyms(KEY).accounts(["ann", "bob"])
        eventually(lambda: tallied() == {ann: [0, 1], bob: [1, 0]})
        kept = ("ledger", "tallies", "models", "samples", "reports", "scores")
        stored = b"".join(
            r.value or b"" for t in kept for r in fleet.records(getattr(fleet.topics, t))
        )
        assert np.uint64(ann).tobytes() in stored
        assert b"puffins" not in stored


def test_a_bad_record_on_any_topic_does_not_stop_the_stream(fleet):
    worker = fleet.start().ready()
    for topic in (
        fleet.topics.packs,
        fleet.topics.reports,
        fleet.topics.models,
        fleet.topics.samples,
    ):
        fleet.produce([b"rubbish"], topic=topic, partition=0, key=b"x")
    huge = json.dumps({"id": "2", "author": "bob", "text": "word " * 150_000}).encode()
    fleet.produce([b"", b"\xff\x00", b"[" * 100_000, huge])
    post = {"id": "1", "author": "ann", "text": "#voteferry"}
    fleet.produce([post], timestamp_ms=int(1000 * (time.time() + 1800)))
    live = worker.wait_for(lambda s: s["model"]["settled"] and s["posts"]["counted"])
    assert live["posts"]["counted"] == 1
    assert live["posts"]["skipped"]["damaged_pack"] == 1
    assert len(fleet.records(fleet.topics.dead_letters)) >= 3
    assert "Starting again" not in worker.log.read_text()
