from factionwatch.models import TextClassifier
from support.commands import figures
from support.labelled import columns, labelled_posts, write_posts
from support.stories import assert_settles_on
from support.workers import Fleet


def test_a_worker_without_the_file_gets_the_model_from_the_topic(broker, campaign_file, tmp_path):
    model = tmp_path / "trees.model"
    TextClassifier().fit(*columns(labelled_posts(), "text", "label")).save(model)
    settings = 'method = "supervised"\nmodel = "trees.model"\nretrain_seconds = 1\n'
    campaign_file.write_text(settings + campaign_file.read_text())
    posts = labelled_posts({"Oak": 40, "Elm": 10}, seed=1)
    expected = figures(
        "replay", write_posts(tmp_path / "p.jsonl", posts), "--campaign", campaign_file
    )
    assert expected["factions"]["Oak"]["accounts"] > 35
    with Fleet(broker.address, campaign_file, tmp_path) as fleet:
        first = fleet.start().ready()
        fleet.produce(posts)
        assert_settles_on(first, expected)
        first.stop()
        model.unlink()
        assert_settles_on(fleet.start(), expected)
