"""The sections on where the accounts are, and on where opinion moved."""

from collections.abc import Mapping

from ...results.shares import Group
from ...results.summary import Summary
from ..charts.bars import interval_chart
from ..colours import Colour
from ..document import Part, Section, Table
from ..formats import interval, number, span
from ..view import View

MOST_DRAWN = 20  # Beyond so many regions, the table alone is easier to read.
ABOUT = "Accounts are placed by their latest location. Each share has its 95% interval."


def regions_section(view: View) -> Section:
    """Show the shares in each region."""
    regions = {} if view.catching_up else view.summary.regions
    withheld = any(group.accounts is None for group in regions.values())
    parts = region_parts(regions, view.colours)
    return Section("regions", "By region", ABOUT, parts, ["Withheld"] * withheld)


def region_parts(regions: Mapping[str, Group], colours: Mapping[str, Colour]) -> list[Part]:
    """Show the regions as a table and, if there are not too many, as a chart."""
    shown = {
        name: group.factions
        for name, group in regions.items()
        if any(share.share is not None for share in group.factions.values())
    }
    parts: list[Part] = [regions_table(regions)] if regions else []
    if 0 < len(shown) <= MOST_DRAWN:
        about = "Dots are shares, and bars are 95% intervals."
        parts.insert(0, interval_chart("Shares by region", about, shown, colours, {}))
    return parts


def regions_table(regions: Mapping[str, Group]) -> Table:
    """Give a row to each region, and a column to each faction."""
    unaligned = any(group.unaligned.share is not None for group in regions.values())
    rows = [
        [name, "withheld" if group.accounts is None else number(group.accounts)]
        + [interval(share) for share in (*group.factions.values(), *[group.unaligned] * unaligned)]
        for name, group in regions.items()
    ]
    factions = next(iter(regions.values())).factions
    return Table(["Region", "Accounts", *factions, *["Unaligned"] * unaligned], rows)


def moves_section(view: View) -> Section:
    """Show who gained most between the last two windows."""
    parts = [moves_table(view.summary)] if view.summary.moves and not view.catching_up else []
    about = "The last window against the one before. A move may be a change in who is posting."
    return Section("moves", "Who moved", about, parts, ["Window", "Clear"])


def moves_table(summary: Summary) -> Table:
    """Give a row to the move overall, and to that in each region."""
    window = span(summary.window.hours) if summary.window else "window"
    rows = [
        [
            move.region or "Everywhere",
            move.faction,
            interval(move.before),
            interval(move.after),
            "yes" if move.clear else "no",
        ]
        for move in summary.moves
    ]
    return Table(["Where", "Gained most", f"The {window} before", f"Last {window}", "Clear"], rows)
