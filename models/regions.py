"""Places an account in one of the campaign's regions by its profile location."""

from .campaign import Campaign
from .tokens import fold

NOWHERE = -1


class Locator:
    def __init__(self, campaign: Campaign) -> None:
        self._regions = {
            fold(place): index
            for index, (name, region) in enumerate(campaign.regions.items())
            for place in (name, *region.places)
        }

    def place(self, location: str) -> int:
        """The region's position in the campaign, or NOWHERE."""
        parts = (part.strip() for part in reversed(fold(location).split(",")))
        return next((self._regions[part] for part in parts if part in self._regions), NOWHERE)
