"""Reads a profile's free-text location as the places that it may mean."""

from collections.abc import Callable
from itertools import pairwise
from math import inf

import regex

from .gazetteer import Meanings, holds, plain

LONGEST_NAME = 5  # Words.
WELL_KNOWN = 25_000  # A smaller town's name alone is more often a word or a joke: Hell, Earth.

_ALTERNATIVES = regex.compile(r"[/|;&+•→>\n\p{So}]|\s(?:and|or|via|to)\s")
_PARTS = regex.compile(r"[,()，、]|\s[-–]\s")
_FILLERS = regex.compile(
    r"(north|south)?(east|west)?(ern)?|central|upstate|downtown|greater|metro|area|rural|near"
    r"|the|in|of|state|somewhere|beautiful|sunny|[ns][ew]|\d+"
)
_FIGURATIVE = {"paradise", "home", "liberty", "independence", "normal", "surprise", "universe"}

# The meanings of a name, given whether a code such as CO may be read there.
Lookup = Callable[[str, bool], Meanings]


def read_location(location: str, lookup: Lookup) -> list[Meanings]:
    """Return the possible meanings of each place that is named: "Denver / NYC" has two."""
    texts = _ALTERNATIVES.split(location)
    return [meanings for text in texts for meanings in _places(text, lookup) if meanings]


def _places(text: str, lookup: Lookup) -> list[Meanings]:
    """Reads from the right, where the larger place usually stands, and narrows it down."""
    parts = [_names(part, lookup) for part in _PARTS.split(text) if plain(part)]
    names = [name for part in parts for name in part or ()]
    if len(names) < 2:
        return [_alone(name, text, lookup, qualified=parts[-1] is None) for name in names]
    places = [lookup(names[-1], True)]
    for name, after in reversed(list(pairwise(names))):
        before = lookup(name, False) or lookup(name, True)
        if agreed := _within(before, places[-1]) | _within(places[-1], before):
            places[-1] = agreed
        elif _two_places(before, places[-1]):
            places.append(before)
        else:  # A village that the gazetteer knows only elsewhere.
            places[-1] = _alone(after, text, lookup, qualified=False)
    return places


def _alone(name: str, text: str, lookup: Lookup, qualified: bool) -> Meanings:
    """A town is not trusted if it is small, or `qualified` by something that cannot be read."""
    capitals = name.upper() in regex.findall(r"\w+", text.replace(".", ""))
    meanings = lookup(name, capitals)
    towns = [people for place, people in meanings.items() if len(place) == 3]
    largest = max(towns, default=0)
    if qualified and WELL_KNOWN <= largest < inf:
        return {}
    trusted = len(towns) < len(meanings) or (largest >= WELL_KNOWN and name not in _FIGURATIVE)
    return meanings if trusted else {}


def _two_places(first: Meanings, second: Meanings) -> bool:
    """Whether names that do not agree are a list, as "Ohio, Texas" and "Austin, Denver" are."""
    if countries := {place[:1] for place in second if len(place) == 2}:
        return any(len(place) < 3 and place[:1] in countries for place in first)
    return max(first.values()) >= WELL_KNOWN


def _within(inner: Meanings, outer: Meanings) -> Meanings:
    """A town of the campaign's own, whose country is unknown, may be in any country."""
    countries = any(len(place) == 1 for place in outer)
    return {
        place: people
        for place, people in inner.items()
        if any(holds(other, place) for other in outer) or (countries and place[:1] == ("",))
    }


def _names(part: str, lookup: Lookup) -> list[str] | None:
    """Split into the longest known names, or None if any other word is there: "not Ohio"."""
    words, names, at = plain(part).split(), [], 0
    while at < len(words):
        for end in range(min(len(words), at + LONGEST_NAME), at, -1):
            name = " ".join(words[at:end])
            last_word = end == len(words) and not name.isdigit()  # "Gary IN", or a region North.
            if _FILLERS.fullmatch(name) and not (last_word and _is_area(lookup(name, True))):
                break
            if lookup(name, True):
                names.append(name)
                break
        else:
            return None
        at = end
    return names


def _is_area(meanings: Meanings) -> bool:
    return any(len(place) == 2 or people == inf for place, people in meanings.items())
