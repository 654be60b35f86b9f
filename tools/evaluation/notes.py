"""What a reader of an evaluation must know."""

from collections.abc import Sequence

from ...models.campaign.schema import Campaign
from ...models.places.regions import Atlas
from ...streams.results.shares import Group
from .labelled import NONE
from .timeline import Calendar
from .truth import Labels


def evaluation_notes(
    campaign: Campaign, methods: Sequence[str], calendar: Calendar, days: int, labels: Labels
) -> list[str]:
    """Say what was left out of the comparison, and what limits it."""
    notes = []
    if "sentiment" in methods:
        notes.append("In the sentiment method, TextBlob's English lexicon stands in for CoreNLP.")
    if campaign.sheets:
        notes.append("The coded sheets are not used here, so that the methods meet on equal terms.")
    lacking = [name for name, faction in campaign.factions.items() if not faction.result]
    if lacking and (campaign.polls or len(lacking) < len(campaign.factions)):
        notes.append(f"Nothing is compared with a result: add a result for {', '.join(lacking)}.")
    if 0 < days < calendar.days_with_posts:
        notes.append(
            f"Of {calendar.days_with_posts:,} days with posts, {days} were "
            "replayed, evenly spaced. --days sets how many."
        )
    if calendar.undated and days:
        notes.append(f"{calendar.undated:,} posts have no usable time, and are in no day's figure.")
    if labels.other:
        notes.append(
            f"{labels.other:,} posts have a label that is neither a faction nor {NONE!r}, and are "
            "not scored."
        )
    if labels.accounts and (labels.other or labels.unlabelled):
        notes.append(
            f"{labels.other + labels.unlabelled:,} posts are not scored. They count in "
            "the estimates but not in the true shares, so the share error is only a guide."
        )
    if labels.accounts and campaign.model:
        notes.append("If the saved model learned from these posts, their labels flatter it.")
    return notes


def unknown_regions(campaign: Campaign, regions: dict[str, Group]) -> list[str]:
    """Name the regions that are nearly empty, perhaps only because their names mean nothing."""
    withheld = [group.accounts is None for group in regions.values()]
    if not any(withheld):
        return []
    names = [list(regions)[index] for index in Atlas(campaign).unknown if withheld[index]]
    return [f"No place is known as {name}. List its towns as its places." for name in names]
