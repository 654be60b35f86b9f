import pytest

from factionwatch.models.campaign.schema import Campaign, Faction
from factionwatch.models.discovery.explain import MAX_TEXT_LENGTH, Answer, Reason, explain
from factionwatch.models.methods import method_of
from factionwatch.models.primitives.errors import InputError

TREES = Campaign(
    name="Trees",
    method="hashtags",
    factions={"Oak": Faction(("#voteoak", "#acorns", "@oakparty")), "Elm": Faction(("#voteelm",))},
)


def by_seeds(text):
    return explain(TREES, method_of(TREES).build(TREES, None), text)


def test_a_seed_is_the_reason_as_it_was_typed():
    assert by_seeds("Off we go (#VoteOak)!") == Answer("Oak", 1, [Reason("#VoteOak", "Oak", 1)])


@pytest.mark.parametrize(
    "text",
    ["<b>#VoteOak</b>", "yes,#VoteOak!no", "so...#VoteOak", "a/b[#VoteOak](c)", "go:#VoteOak"],
)
def test_a_reason_is_the_term_alone_whatever_touches_it(text):
    assert by_seeds(text).reasons == [Reason("#VoteOak", "Oak", 1)]


def test_two_seeds_are_both_reasons_though_neither_would_be_missed():
    assert [reason.term for reason in by_seeds("#voteoak #acorns").reasons] == [
        "#acorns",
        "#voteoak",
    ]


def test_a_repeated_term_is_one_reason():
    assert by_seeds("#VoteElm #voteelm, #VOTEELM").reasons == [Reason("#VoteElm", "Elm", 1)]


def test_a_repost_is_one_term():
    assert by_seeds("RT @OakParty: good morning").reasons == [Reason("RT @OakParty", "Oak", 1)]


def test_an_undecided_text_shows_both_sides():
    answer = by_seeds("#voteoak or #voteelm")
    assert answer.faction is None
    assert {(r.term, r.faction) for r in answer.reasons} == {
        ("#voteoak", "Oak"),
        ("#voteelm", "Elm"),
    }


@pytest.mark.parametrize("text", ["", "  ", "...", "nice weather"])
def test_a_text_that_says_nothing_has_no_faction_and_no_reasons(text):
    answer = by_seeds(text)
    assert (answer.faction, answer.reasons) == (None, [])


def test_a_long_text_is_refused():
    with pytest.raises(InputError, match="Shorten it to 2,000"):
        by_seeds("a" * (MAX_TEXT_LENGTH + 1))
