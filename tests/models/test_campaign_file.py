import pytest

from factionwatch.models.campaign.file import campaign_warnings, load_campaign, parse_campaign
from factionwatch.models.primitives.errors import InputError
from support import TREES, run


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("langauges = []\n" + TREES, "langauges: unknown key. Did you mean languages?"),
        (TREES + 'method = "iom-nn"', "factions.Elm.method: unknown key. Move it above"),
        (TREES + "[iom-nn]\nthreshold = 90", "iom-nn.threshold: cannot be 90. Write a number betw"),
        (TREES + "[iom-nn]\nmin_posts = 5\nmax_posts = 2", "iom-nn.max_posts: below min_posts"),
        ('method = "magic"\n' + TREES, "method: cannot be 'magic'. Write one of \"accounts\""),
        ("retrain_seconds = nan\n" + TREES, "retrain_seconds: cannot be nan"),
        ('topic = "a b"\n' + TREES, "topic: cannot be 'a b'"),
        (TREES.replace('["#voteelm"]', '"#voteelm"'), "factions.Elm.seeds: cannot be '#voteelm'"),
        (TREES.replace('["#voteelm"]', "[]"), "factions.Elm.seeds: empty"),
        (TREES.replace('seeds = ["#voteelm"]', ""), "factions.Elm.seeds: missing"),
        (TREES.replace("#voteelm", "#a, #b"), "'#a, #b' is not a single hashtag"),
        (TREES.replace("#voteelm", "#VÓTEOAK"), "is also a seed of Oak"),
        (TREES.replace("#voteoak", "#hayır").replace("#voteelm", "#HAYİR"), "is also a seed"),
        (TREES.replace('name = "Trees"', ""), "name: missing"),
        (TREES.replace('["en"]', '["english"]'), "languages: cannot be"),
        (TREES.replace('"Trees"', "“Trees”"), "straight quotes"),
        (TREES.partition("[factions.Elm]")[0], "factions: found 1"),
        (TREES + "[polls.May]\nOak = 40", "polls.May: names Oak. Give one percentage for each"),
        ('name = "x"\nfactions = ["Oak"]', "factions: expected a section"),
    ],
)
def test_a_mistake_gets_its_key_cause_and_remedy(text, message):
    with pytest.raises(InputError) as error:
        parse_campaign(text)
    assert message in str(error.value)


def test_a_file_pasted_from_a_page_and_saved_on_windows_reads_the_same(tmp_path):
    path = tmp_path / "campaign.toml"
    path.write_text(TREES.replace(" = ", "\xa0=\xa0"), encoding="utf-8-sig", newline="\r\n")
    assert load_campaign(path) == parse_campaign(TREES)


def test_very_unequal_seeds_are_pointed_out():
    assert not campaign_warnings(parse_campaign(TREES.replace('"#voteoak"', '"#a", "#b"')))
    (warning,) = campaign_warnings(parse_campaign(TREES.replace('"#voteoak"', '"#a", "#b", "#c"')))
    assert "Oak has 3 seeds and Elm has 1" in warning


def test_topics_come_from_names_in_any_script():
    names = ["Élection 2027!", "选举", "投票"]
    topics = [parse_campaign(TREES.replace("Trees", name)).posts_topic for name in names]
    assert topics[0] == "election-2027"
    assert topics[1] != topics[2]
    assert all(topic.isascii() for topic in topics)


def test_init_writes_a_campaign_whose_every_comment_is_valid(tmp_path):
    assert run("init", cwd=tmp_path).returncode == 0
    text = (tmp_path / "campaign.toml").read_text()
    lines = [
        x[2:] if " = " in x[:22] or x.startswith("# [") else x
        for x in text.splitlines()
        if x[:1] == "#"
    ]
    assert len(lines) > 20
    enabled = "\n".join(lines.pop(0) if x[:1] == "#" else x for x in text.splitlines())
    assert parse_campaign(enabled).regions.keys() == {"Colorado"}
    assert parse_campaign(text).faction_names == ["Oak", "Elm"]
    assert run("init", cwd=tmp_path).returncode == 2
