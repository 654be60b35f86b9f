"""Upgrades running workers of release 0.1.0 by the manual's steps, while posts keep flowing."""

import json

import pytest

from support import eventually
from support.releases import first_release
from support.stories import Trickle, brindle, replayed, story
from support.workers import Fleet


def is_first_release(summary):
    return "unaligned" not in summary


def counts(summary):
    """All but the counts of verdicts, which follow the model and so the terms that were stored."""
    posts, accounts = summary["posts"] | {"classified": None}, summary["accounts"]
    return posts, accounts["seen"], accounts["located"], summary["window"]["accounts"]


def events_in(records):
    return [json.loads(record) for record in records if record.endswith(b"}")]


def test_workers_restarted_one_at_a_time_end_with_a_replays_figures(broker, tmp_path):
    old, records = first_release(tmp_path / "0.1.0"), story(6000)
    before, during = records[:3000], records[3000:]
    stored = {event["id"] for event in events_in(before) if "text" in event}
    changes = [event for event in events_in(during) if event.get("id") in stored]
    assert any(event.get("kind") == "delete" for event in changes)
    assert any(event.get("version") for event in changes)

    # The changelog's first step keeps the window that 0.1.0 had.
    campaign = brindle(tmp_path, window_hours=24)
    with Fleet(broker.address, campaign, tmp_path) as fleet:
        workers = [fleet.start(**old) for _ in range(2)]
        held, expected = (replayed(part, campaign) for part in (before, records))
        for worker in workers:  # They make the topics, so those have 0.1.0's settings.
            eventually(lambda w=worker: len(w.partitions()) == 3, explain=worker.log.read_text)
        assert fleet.settings(fleet.topics.posts)["message.timestamp.type"] == "CreateTime"
        fleet.produce(before)
        for worker in workers:
            assert is_first_release(worker.settles_at(held["posts"]["counted"]))

        with Trickle(fleet, during, per_second=20) as trickle:
            for worker in workers:
                sent = trickle.sent
                worker.stop()
                worker.start()
                # As Kubernetes does, go on to the next worker once this one is ready.
                worker.wait_for(lambda _, w=worker: w.status("/readyz") == 200)
                assert not is_first_release(worker.summary())
                assert trickle.sent > sent

        for worker in workers:
            live = worker.wait_for(
                lambda s: s["model"]["settled"] and counts(s) == counts(expected), 30
            )
            for name, faction in expected["factions"].items():
                assert live["factions"][name]["share"] == pytest.approx(faction["share"], abs=0.005)
            assert live["source"]["gaps"] == []
            assert "Traceback" not in worker.log.read_text()
        assert fleet.settings(fleet.topics.posts)["message.timestamp.type"] == "LogAppendTime"
