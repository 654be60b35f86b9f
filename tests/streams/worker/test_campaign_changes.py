import uuid

from support import TREES, eventually
from support.workers import Fleet, edit, votes

POST = '{"id": "1", "author": "ann", "text": "#voteoak"}\n'


def test_an_edited_name_neither_strands_a_campaign_nor_merges_two(broker, tmp_path):
    campaign, name = tmp_path / "campaign.toml", f"Trees {uuid.uuid4().hex[:8]}"
    campaign.write_text("partitions = 1" + TREES.replace("Trees", name))
    with Fleet(broker.address, campaign, tmp_path) as fleet:
        topic = fleet.topics.posts
        assert fleet.run("feed", "-", stdin=POST).returncode == 0
        edit(campaign, name, namesake := f"{name.upper()}!")
        fed = fleet.run("feed", "-", stdin=POST)
        assert (fed.returncode, f"the topic {topic}" in fed.stderr) == (2, True)
        assert f"which holds the campaign {name!r}" in fleet.start().refusal()

        edit(campaign, namesake, name)
        fleet.produce(votes(range(2), "#voteoak"))
        worker = fleet.start()
        worker.settles_at(3)
        worker.stop()
        edit(campaign, name, f"{name} of 2028")
        assert f'To rename it, add `topic = "{topic}"`' in worker.start().refusal()
        forgot = fleet.run("forget", "voter1")
        assert (forgot.returncode, "No worker has run" in forgot.stderr) == (2, True)

        edit(campaign, "partitions", f'topic = "{topic}"\npartitions')
        assert worker.start().settles_at(3)["campaign"] == f"{name} of 2028"


def test_a_worker_with_no_partitions_becomes_ready_after_a_campaign_change(broker, tmp_path):
    campaign = tmp_path / "campaign.toml"
    campaign.write_text(f'topic = "t{uuid.uuid4().hex[:8]}"\npartitions = 1{TREES}')
    with Fleet(broker.address, campaign, tmp_path) as fleet:
        old = fleet.start().ready()
        edit(campaign, "#voteelm", "#elms")
        new = fleet.start()
        eventually(lambda: new.status("/readyz") == 200, 40, new.log.read_text)
        assert (old.partitions(), new.partitions()) == ([0], [])
        assert new.summary()["stream"]["missing"] == [0]
