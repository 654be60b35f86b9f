import json
import stat

import numpy as np

from factionwatch.streams.ingest.pseudonyms import Pseudonyms
from support import eventually, run
from support.stories import assert_settles_on, brindle, replayed
from support.workers import KEY, Fleet, edit


def test_new_seeds_factions_and_method_rescore_the_stored_posts(fleet, records):
    campaign = fleet.campaign_file
    fleet.produce(records)
    worker = fleet.start()
    before = assert_settles_on(worker, replayed(records, campaign))
    series = worker.get("/api/series")
    worker.stop()
    worker.start().wait_for(lambda summary: summary["model"]["settled"])
    assert (
        len(json.loads(worker.get("/api/series"))["points"])
        == len(json.loads(series)["points"])
        > 70
    )
    assert worker.summary()["model"]["version"] == before["model"]["version"]
    worker.stop()

    writer = next(json.loads(r)["author"] for r in records if b"votebridge" in r)
    edit(campaign, '"#savetheferry"', '"puffins"')
    edit(
        campaign,
        "[regions.Harbourside]",
        f'[factions.Tunnel]\nseeds = ["@{writer}", "engineers"]\n[regions.Harbourside]',
    )
    edit(campaign, "retrain_seconds", 'method = "hashtags"\nretrain_seconds')
    after = assert_settles_on(worker.start(), replayed(records, campaign))
    assert worker.metric("records_read_total") == 0
    assert after["factions"]["Tunnel"]["accounts"] > 0
    assert after["model"]["version"] > before["model"]["version"]
    assert len(after["model"]["seeds_changed"]) == 1


def test_a_worker_that_would_misread_the_state_is_refused(fleet, tmp_path):
    home = {"FACTIONWATCH_KEY": "", "XDG_CONFIG_HOME": str(tmp_path / "config")}
    first = fleet.start(**home).ready()
    key = tmp_path / "config" / "factionwatch" / "key"
    assert stat.S_IMODE(key.stat().st_mode) == 0o600

    def refusal(**environment):
        worker = fleet.start(**environment)
        assert worker.process.wait(30) == 2
        return worker.log.read_text()

    assert "FACTIONWATCH_KEY" in refusal()
    edit(fleet.campaign_file, '["en"]', '["en", "fr"]')
    assert "`languages` has changed" in refusal(**home)
    same_folder = run("worker", "--campaign", fleet.campaign_file, "--state", first.state, env=home)
    assert (same_folder.returncode, "its own --state" in same_folder.stderr) == (2, True)


def test_forget_and_expiry_reach_the_tables_and_the_changelog(broker, tmp_path):
    campaign = brindle(tmp_path, method='"hashtags"', expire_days=1)
    with Fleet(broker.address, campaign, tmp_path) as fleet:
        # Its clock is almost a day behind at first, so that one post is about to expire.
        behind = "import time; now = time.time; time.time = lambda: now() - 86400 + 25"
        worker = fleet.start(prelude=behind).ready()
        posts = [{"id": "1", "author": name, "text": "#voteferry"} for name in ("ann", "bob", "cy")]
        fleet.produce(posts[2:])
        worker.settles_at(1)
        worker.stop()
        fleet.produce(posts[:2])
        worker.start().wait_for(lambda summary: summary["posts"]["counted"] == 3)
        fleet.produce(posts[2:])  # A later copy does not put off the expiry.

        pseudonyms = Pseudonyms(KEY)
        accounts, keys = pseudonyms.accounts_and_posts([b"ann", b"bob", b"cy"], [b"1"] * 3)

        def stored(topic, values):
            changelog = b"".join(record.value or b"" for record in fleet.records(topic))
            return [np.uint64(value).tobytes() in changelog for value in values]

        assert stored(fleet.topics.ledger, keys) == [True, True, True]
        assert fleet.run("forget", "bob").returncode == 0
        left = worker.wait_for(lambda s: s["model"]["settled"] and s["stream"]["expired"])
        assert (left["accounts"]["seen"], left["posts"]["removed"]) == (1, 3)
        assert left["stream"]["expired"] == 1

        def tallied():
            latest = {
                (r.partition, r.key): r.value or b"" for r in fleet.records(fleet.topics.tallies)
            }
            return [any(a.tobytes() in value for value in latest.values()) for a in accounts]

        eventually(lambda: tallied() == [True, False, False])
        for topic in (fleet.topics.ledger, fleet.topics.tallies):
            fleet.configure(topic, {"max.compaction.lag.ms": 500, "segment.ms": 500})
        worker.stop()
        restarted = worker.start().ready().summary()
        eventually(lambda: stored(fleet.topics.ledger, keys) == [True, False, False])
        eventually(lambda: stored(fleet.topics.tallies, accounts) == [True, False, False])
        assert (restarted["posts"], restarted["stream"]["expired"]) == (left["posts"], 1)
