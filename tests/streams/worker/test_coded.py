"""A campaign's sheet on real workers."""

import pytest

import factionwatch
from factionwatch.streams.ingest.pseudonyms import Pseudonyms
from support.sheets import code, coded_sheet, electorate, rows_of
from support.workers import KEY, Fleet


def assert_as_replayed(live, posts, campaign_file):
    replayed = factionwatch.replay(posts, campaign_file).summary
    assert live["basis"] == replayed["basis"]
    assert live["factions"]["Oak"] == pytest.approx(replayed["factions"]["Oak"], abs=1e-4)
    assert live["unaligned"] == pytest.approx(replayed["unaligned"], abs=1e-4)
    for part in ("draws", "confusion"):
        assert live["validation"][part] == replayed["validation"][part]


def test_live_equals_replay_through_a_forget_and_a_changed_sheet(broker, campaign_file, tmp_path):
    posts, truth = electorate()
    sheet = coded_sheet(campaign_file, posts, truth)
    rows = rows_of(sheet)
    settings = 'labels = "sheet.csv"\nretrain_seconds = 1\npartitions = 2\n'
    campaign_file.write_text(settings + campaign_file.read_text())
    with Fleet(broker.address, campaign_file, tmp_path) as fleet:
        fleet.produce(posts[:300])
        worker = fleet.start()
        early = worker.settles_at(300)
        assert (early["basis"]["coded"], worker.metric("accounts_coded")) == (0, 0)
        assert any("sheets are not used" in note for note in early["notes"])

        fleet.produce(posts[300:])
        assert_as_replayed(worker.settles_at(len(posts)), posts, campaign_file)
        assert (worker.metric("accounts_coded"), worker.metric("coded_coverage_ratio")) == (100, 1)

        forgotten = rows[0]["account"]
        fleet.run("forget", forgotten)
        kept = [post for post in posts if post["author"] != forgotten]
        live = worker.settles_at(len(kept))
        assert live["basis"]["coded"] == 99
        assert_as_replayed(live, kept, campaign_file)

        worker.stop()
        code(sheet, [row["label"] for row in rows[:60]] + [""] * 40)
        live = worker.start().wait_for(lambda s: s["model"]["settled"] and s["basis"]["coded"] < 99)
        assert_as_replayed(live, kept, campaign_file)

        topics = fleet.topics
        names = topics.models, topics.samples, topics.reports, topics.scores, topics.ledger
        sent = {name: b"".join(r.value or b"" for r in fleet.records(name)) for name in names}
    assert all(data and b"voter" not in data for data in sent.values())
    pseudonyms = Pseudonyms(KEY).accounts(row["account"] for row in rows)
    assert pseudonyms[1].tobytes() in sent[topics.samples]
    assert not any(pseudonym.tobytes() in sent[topics.models] for pseudonym in pseudonyms)


def test_a_worker_refuses_a_faulty_sheet_before_it_joins(broker, campaign_file, tmp_path):
    campaign_file.write_text(f'labels = "known.csv"\n{campaign_file.read_text()}')
    campaign_file.with_name("known.csv").write_text("account,label\nann,Ash\n")
    with Fleet(broker.address, campaign_file, tmp_path) as fleet:
        assert "row 2: unknown label 'Ash'" in fleet.start().refusal()
