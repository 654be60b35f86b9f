"""Places an account in one of the campaign's regions by its profile location."""

from collections import Counter
from functools import cached_property
from math import inf

from ..campaign.schema import Campaign
from ..text.language import language_code
from ..text.tokens import fold
from .gazetteer import Meanings, Place, gazetteer, holds, plain
from .locations import WELL_KNOWN, read_location

NOWHERE = -1
MAX_LOCATION = 200
HOME_WEIGHT = 5  # People who post about a campaign tend to live in its country.
SURE = 0.85  # Of the weight of all the places of that name, the part needed in one region.


class Locator:
    """Finds which of the campaign's regions a profile's location is in.

    The gazetteer takes a second to load, so it waits for a location that needs it.
    """

    def __init__(self, campaign: Campaign) -> None:
        self._campaign = campaign
        self._exact = {fold(name).strip(): index for index, name in enumerate(campaign.regions)}

    def place(self, location: str) -> int:
        """Return the region's position in the campaign, or NOWHERE."""
        if not self._exact or not location.strip() or len(location) > MAX_LOCATION:
            return NOWHERE
        exact = self._exact.get(fold(location).strip())
        return self.atlas.place(location) if exact is None else exact

    @cached_property
    def atlas(self) -> Atlas:
        """Return the campaign's atlas, which is built on first use."""
        return Atlas(self._campaign)


class Atlas:
    """Matches free-text locations to the campaign's regions, by way of the gazetteer."""

    def __init__(self, campaign: Campaign) -> None:
        self._known = gazetteer(tuple(filter(None, map(language_code, campaign.languages))))
        self.unknown: list[int] = []  # Regions that nothing but their own name can place in.
        self._home = ""
        self._own: dict[str, Meanings] = {}  # What the campaign says that its names mean.
        self._regions: dict[Place, int] = {}
        self._home = self._home_country(campaign)
        for index, (name, region) in enumerate(campaign.regions.items()):
            self._define(index, plain(name), list(map(plain, region.places)))

    def place(self, location: str) -> int:
        """Return the position of the one region that the location is in, or NOWHERE."""
        if own := self._own.get(plain(location)):
            return self._likely_region(own)
        found = set(map(self._likely_region, read_location(location, self._lookup)))
        return found.pop() if len(found) == 1 else NOWHERE

    def _lookup(self, name: str, codes: bool) -> Meanings:
        meanings = self._known.names.get(name, {})
        if codes:
            meanings = meanings | self._known.codes.get(name, {})
        return meanings | self._own.get(name, {})

    def _likely_region(self, meanings: Meanings) -> int:
        if inf in meanings.values():
            meanings = {place: 1 for place, people in meanings.items() if people == inf}
        weights: dict[int, float] = {}
        for place in meanings:
            smallest_first = (place[:depth] for depth in range(len(place), 0, -1))
            region = next((self._regions[p] for p in smallest_first if p in self._regions), NOWHERE)
            weights[region] = weights.get(region, 0) + self._weight(meanings, place)
        return next((r for r in weights if weights[r] >= SURE * sum(weights.values())), NOWHERE)

    def _weight(self, meanings: Meanings, place: Place) -> float:
        """People in a smaller namesake tend to add their state, so size counts for extra."""
        return (meanings[place] * (HOME_WEIGHT if place[0] == self._home else 1)) ** 1.5

    def _best(self, name: str, within: Place = ()) -> Place | None:
        """The likeliest place of that name. With no area to look in, it must be well known."""
        meanings = self._known.names.get(name, {}) | self._known.codes.get(name, {})
        fitting = [
            place
            for place, people in meanings.items()
            if holds(within, place) and (within or people >= WELL_KNOWN)
        ]
        return max(fitting, key=lambda place: self._weight(meanings, place), default=None)

    def _home_country(self, campaign: Campaign) -> str:
        regions = campaign.regions.items()
        names = [name for key, region in regions for name in region.places or (key,)]
        for among in (names, campaign.regions):
            if votes := Counter(place[0] for name in among if (place := self._best(plain(name)))):
                return min(votes, key=lambda country: (-votes[country], country))
        return ""

    def _define(self, index: int, name: str, places: list[str]) -> None:
        area = self._best(name)
        if area and places and len(area) > 1 and not self._agrees(area, places):
            area = None  # Such as North, which is also a province of Cameroon.
        listed = [place for other in places if (place := self._best(other))]
        if not area and len(states := {place for place in listed if len(place) == 2}) == 1:
            area = states.pop()  # The name that the gazetteer knows it by: Lombardy for Lombardia.
        if not (area or places):
            self.unknown.append(index)
        self._claim(index, name, area or ("", name))
        for other in places:
            inside, anywhere = area and self._best(other, area[:2]), self._best(other)
            # A state's namesake town elsewhere is not meant, but another state or country is.
            apart = anywhere if anywhere and (len(anywhere) < 3 or not area) else None
            own = (*(area or ("",)), name)[:2]
            self._claim(index, other, inside or apart or (*own, other))

    def _agrees(self, area: Place, places: list[str]) -> bool:
        countries = {place[0] for name in places if (place := self._best(name))}
        return not countries or area[0] in countries or any(self._best(n, area) for n in places)

    def _claim(self, index: int, name: str, place: Place) -> None:
        self._own.setdefault(name, {})[place] = inf
        self._regions[place] = index if self._regions.get(place, index) == index else NOWHERE
