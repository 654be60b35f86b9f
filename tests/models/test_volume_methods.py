import pytest

from factionwatch.models.campaign.file import parse_campaign
from factionwatch.streams.engine import Engine
from factionwatch.streams.ingest.events import Event

CAMPAIGN = """
name = "Trees"
languages = ["en"]
[factions.Oak]
seeds = ["#voteoak"]
against = ["#felloak"]
mentions = ["oak", "quercus"]
[factions.Elm]
seeds = ["#voteelm"]
against = ["#fellelm"]
mentions = ["elm"]
"""


def replayed(method, texts, campaign=CAMPAIGN, authors=None):
    engine = Engine(parse_campaign(campaign).with_method(method), keep_names=True)
    authors = authors or [f"a{number}" for number in range(len(texts))]
    engine.add([Event(id=str(n), author=authors[n], text=text) for n, text in enumerate(texts)])
    engine.retrain()
    return engine.summary(), [row.faction for row in engine.posts()]


@pytest.mark.parametrize(
    ("method", "cases"),
    [
        (
            "sentiment",
            {
                "Oak is wonderful": "Oak",
                "#Quercus is excellent": "Oak",
                "oak is terrible": "Elm",
                "elm is not good": "Oak",
                "oak is a tree": "",
                "oak and elm are wonderful": "",
                "a wonderful day": "",
            },
        ),
        (
            "emoji",
            {
                "oak ❤️": "Oak",
                "elm 👍🏽": "Elm",
                "oak 😡": "Elm",
                "oak is wonderful": "",
                "oak elm 😍": "",
                "😍": "",
            },
        ),
    ],
)
def test_a_post_about_one_faction_votes_by_its_sentiment(method, cases):
    assert replayed(method, list(cases))[1] == list(cases.values())


def test_shares_are_by_volume_but_one_loud_account_is_little_evidence():
    texts = ["oak is wonderful"] * 90 + ["elm is wonderful"] * 10
    crowd = replayed("sentiment", texts)[0].factions["Oak"]
    loud = replayed("sentiment", texts, authors=["loud"] * 90 + list("abcdefghij"))[0].factions[
        "Oak"
    ]
    assert crowd.share == loud.share == pytest.approx(0.9)
    assert loud.low < 0.5 < 0.8 < crowd.low


def test_blame_is_shared_among_the_rivals_and_a_name_stands_in_for_mentions():
    three = CAMPAIGN + '[factions.Ash]\nseeds = ["#voteash"]'
    summary, labels = replayed("sentiment", ["ash is terrible"], three)
    assert [f.share for f in summary.factions.values()] == [0.5, 0.5, 0]
    assert labels == [""]
    assert any("Ash lists no mentions" in note for note in summary.notes)


def test_adaptive_learns_a_list_for_and_against_each_faction():
    keyed = ["#voteoak acorns", "#felloak rot", "#voteelm avenues", "#fellelm beetles"]
    cases = {
        "acorn season": "Oak",
        "rot everywhere": "Elm",
        "beetles again": "Oak",
        "acorns avenues": "",
        "town": "",
        "#voteelm acorns beetles": "Elm",
    }
    labels = replayed("adaptive", [f"{text} town" for text in keyed] * 5 + list(cases))[1]
    assert labels[20:] == list(cases.values())


@pytest.mark.parametrize("method", ["sentiment", "adaptive", "emoji"])
def test_no_evidence_gives_no_shares(method):
    assert replayed(method, ["nothing here", ""])[0].factions["Oak"].share is None
