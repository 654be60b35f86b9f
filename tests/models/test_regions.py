import pytest
from hypothesis import given
from hypothesis import strategies as st

from factionwatch.models.campaign.schema import Campaign, Region
from factionwatch.models.places.regions import NOWHERE, Locator

STATES = ["Colorado", "Virginia", "Georgia", "Indiana", "Washington", "Louisiana", "Maine", "Ohio"]


def locator(regions):
    regions = {name: Region(tuple(places)) for name, places in regions.items()}
    return Locator(Campaign(name="x", factions={}, languages=("it",), regions=regions))


def placed(regions, locations):
    place, names = locator(regions).place, [*regions, None]
    return {location: names[place(location)] for location in locations}


def test_a_states_name_is_enough():
    expected = {
        "Colorado": [
            "Denver, CO", "Boulder", "denver co", "Ft. Collins", "Aurora, Colorado, USA",
            "Northern Colorado", "Denver, CO 80202", "Tinyplace, CO", "Henderson, Colorado",
            "Denver / Boulder", "Denver 🇺🇸", " COLORADO ",
        ],
        "Virginia": ["Virginia Beach", "Richmond, Va."],
        "Indiana": ["Gary IN"],
        "Georgia": ["Atlanta", "Athens, GA"],
        "Washington": ["Seattle", "Washington State"],
    }  # fmt: skip
    cases = {location: name for name, locations in expected.items() for location in locations}
    assert placed(dict.fromkeys(STATES, ()), cases) == cases


def test_doubt_and_other_places_give_no_region():
    elsewhere = [
        "", "USA", "Aurora", "Aurora, IL", "Denver, PA", "Bogotá, CO", "West Virginia", "Portland",
        "Washington, D.C.", "Washington, DC native", "Tbilisi, Georgia", "Perth, WA", "LA", "me",
        "Indiana, PA", "Denver / NYC", "Ohio, Colorado", "not Colorado", "follow me", "Hell",
        "Boulder, Mars colony", "Miami or Boulder", "Denver, " * 1000,
    ]  # fmt: skip
    assert placed(dict.fromkeys(STATES, ()), elsewhere) == dict.fromkeys(elsewhere)


def test_places_settle_a_doubt_without_claiming_namesakes():
    cases = {
        "Aurora": "Colorado",
        "Aurora, IL": None,
        "Mile High City": "Colorado",
        "Boulder, Colo.": "Colorado",
        "Springfield, MO": None,
    }
    regions = {"Colorado": ["Aurora", "Mile High City", "Colo", "Springfield"]}
    assert placed(regions, cases) == cases


def test_local_names_and_regions_of_ones_own():
    regions = {
        "Lombardia": ["Lombardy", "Milano"],
        "Lazio": ["Roma"],
        "North": ["Veneto", "Liguria"],
    }
    cases = {
        "Milano, Italia": "Lombardia",
        "Bergamo": "Lombardia",
        "Roma": "Lazio",
        "Roma, TX": None,
        "Verona": "North",
        "Garoua": None,  # In Cameroon's North.
    }
    assert placed(regions, cases) == cases


def test_the_smallest_region_wins_and_countries_are_regions_too():
    cases = {"Denver, CO": "Denver", "Boulder": "Colorado", "Lyon": "France", "Paris, TX": None}
    assert placed({"Colorado": (), "Denver": (), "France": ()}, cases) == cases


@pytest.mark.parametrize("regions", [{}, {"Gull Marsh": ()}])
def test_the_gazetteer_is_loaded_only_when_needed(regions):
    lazy = locator(regions)
    assert (lazy.place(""), lazy.place("gull marsh")) == (NOWHERE, len(regions) - 1)
    assert "atlas" not in vars(lazy)


SOME = locator({"Ohio": (), "Colorado": ["Mile High"], "Nowhere Much": ()})
PIECES = ["Ohio", "CO", "USA", "Denver", "Mile High", "in", ",", "/", " ", "(", "1", "Paris", "LA"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=8).map(" ".join))
def test_any_text_gets_an_answer(location):
    assert SOME.place(location) in (NOWHERE, 0, 1)
