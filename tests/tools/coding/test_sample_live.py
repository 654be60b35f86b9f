import json
from contextlib import closing

from kafka.structs import TopicPartition

from factionwatch.streams.kafka.cluster import Cluster
from factionwatch.streams.sheets.reader import read_sheet
from support.commands import invoke
from support.sheets import rows_of
from support.workers import KEY, Fleet


def post(id, author, text="#voteoak"):
    return json.dumps({"id": id, "author": author, "text": text}).encode()


def test_a_draw_from_the_topic_honours_deletes_and_a_forget_that_the_topic_has_dropped(
    broker, campaign_file, tmp_path, monkeypatch
):
    place = ["--campaign", campaign_file, "--broker", broker.address]

    def sample(name, *more):
        return invoke("sample", "--live", *place, "--out", tmp_path / name, *more)

    assert "holds no post" in sample("a.csv").stderr
    with Fleet(broker.address, campaign_file, tmp_path) as fleet:
        delete = json.dumps({"kind": "delete", "id": "2", "author": "ann"}).encode()
        fleet.produce([post("1", "ann"), post("2", "ann", "regretted"), delete, post("3", "bob")])
        assert "2 of 2 accounts" in sample("a.csv").stdout
        assert {row["posts"] for row in rows_of(tmp_path / "a.csv")} == {"• #voteoak"}

        worker = fleet.start()
        worker.wait_for(lambda summary: summary["posts"]["counted"] == 2)
        invoke("forget", "bob", *place)
        worker.wait_for(lambda summary: summary["posts"]["counted"] == 1)
        worker.stop()
        with closing(Cluster.at(broker.address).admin()) as admin:
            admin.delete_records({TopicPartition(fleet.topics.posts, n): -1 for n in range(6)})
        fleet.produce([post("4", "bob"), post("5", "cat")])
        assert len(fleet.records(fleet.topics.posts)) == 2

    monkeypatch.setenv("FACTIONWATCH_KEY", "another")
    refused = sample("b.csv")
    assert (refused.exit_code, "FACTIONWATCH_KEY" in refused.stderr) == (2, True)
    monkeypatch.setenv("FACTIONWATCH_KEY", KEY)
    assert "accounts are closed: 1" in sample("a.csv", "--top-up").stdout
    sheet = read_sheet(tmp_path / "a.csv")
    assert [row.account for row in sheet.drawn + sheet.added] == ["cat"]
    assert sheet.design.topic == fleet.topics.posts
