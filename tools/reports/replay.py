"""Writes the report of one replay."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import rich.table
from msgspec.structs import replace

from ...streams.results.shares import Group, Series
from ...streams.results.summary import Summary
from ..archives.provenance import Provenance
from ..terminal.table import details, interval, moves_table, percent
from . import plots
from .document import Document, Plot, Section, Table, number

NOT_A_FORECAST = "These are shares of the accounts observed, not a forecast of votes."
STRAGGLERS = 0.01  # The plots start once this part of the accounts has posted.


def write_replay_report(
    path: Path | str, summary: Summary, series: Series, source: Provenance
) -> None:
    """Write a replay's figures as one self-contained HTML page."""
    from .page import write_page

    paint = plots.colours({name: score.colour for name, score in summary.factions.items()})
    headline = [
        (name, percent(f.share), f"95% interval {percent(f.low)} to {percent(f.high)}")
        for name, f in summary.factions.items()
    ]
    sections = [
        _shares(summary),
        _over_time(series, paint),
        Section(
            "By region",
            "Accounts are placed by their latest location. A small group is withheld.",
            region_parts(summary.regions, paint),
        ),
        Section(
            "Who moved",
            "A move is clear if the two windows' intervals are apart.",
            [Table(*moves_table(summary))] if summary.moves else [],
        ),
        *_findings(summary, paint),
    ]
    write_page(
        path, Document("replay", summary.campaign, headline, summary.notes, sections, source)
    )


def region_parts(regions: Mapping[str, Group], paint: Mapping[str, str]) -> list[Table | Plot]:
    """Show the regions' shares as a table and, if they fit, as a plot."""
    rows = [
        [name, "withheld" if group.accounts is None else number(group.accounts)]
        + [interval(share) for share in group.factions.values()]
        for name, group in regions.items()
    ]
    shown = {name: group.factions for name, group in regions.items() if group.accounts}
    height = plots.intervals_height(len(shown), len(paint))
    plot = Plot("Shares by region", partial(plots.intervals, shown, paint, plots.Marks()), height)
    return [plot] * (0 < len(shown) <= 60) + [Table(["Region", "Accounts", *paint], rows)] * bool(
        rows
    )


def _shares(summary: Summary) -> Section:
    accounts, posts = summary.accounts, summary.posts
    verdict = f"{summary.leader} leads" if summary.leader else "No faction clearly leads"
    rows = [
        [name, interval(f), number(f.accounts), number(f.posts), percent(f.post_share)]
        for name, f in summary.factions.items()
    ]
    counts = {
        "Accounts seen": accounts.seen,
        "Accounts decided": accounts.decided,
        "Posts counted": posts.counted,
        "Posts classified": posts.classified,
        "Duplicates": posts.duplicate,
        "Removed": posts.removed,
        **{f"Skipped: {reason}": count for reason, count in posts.skipped.items()},
    }
    header = ["Faction", "Share (95% interval)", "Accounts", "Posts", "Share by posts"]
    return Section(
        "Shares",
        f"{verdict}, by the {summary.method} method. {NOT_A_FORECAST}",
        [Table(header, rows), Table(list(counts), [list(map(number, counts.values()))])],
    )


def _over_time(series: Series, paint: Mapping[str, str]) -> Section:
    def draw(title: str, points: dict, axes: Any) -> None:
        plots.trend(points, paint, plots.Marks(), axes)
        axes.set_ylabel(title)

    everyone = max((point.cumulative.accounts or 0 for point in series.points), default=0)
    points = [p for p in series.points if (p.cumulative.accounts or 0) >= STRAGGLERS * everyone]
    views = {
        "All posts so far": {p.time: p.cumulative.factions for p in points},
        f"The last {series.window_hours:g} hours": {p.time: p.window.factions for p in points},
    }
    return Section(
        "Over time",
        "Earlier posts as the final model judges them, with 95% intervals. Times are UTC.",
        [
            Plot(name, partial(draw, name, view), 2.9)
            for name, view in views.items()
            if len(view) > 1
        ],
    )


def _findings(summary: Summary, paint: Mapping[str, str]) -> list[Section]:
    terms = [
        term_plot(name, {t.term: t.accounts for t in leading[:12]}, paint[name])
        for name, leading in summary.findings.terms.items()
        if leading
    ]
    tables = [
        Table(
            [str(column.header) for column in table.columns],
            list(zip(*(map(str, column.cells) for column in table.columns), strict=True)),
        )
        for table in details(replace(summary, regions={}, moves=[]))
        if isinstance(table, rich.table.Table)
    ]
    stopped = summary.findings.stopped
    return [
        Section("Leading terms", "The terms that mark each faction, and their accounts.", terms),
        Section("Training", stopped and f"Self-training stopped. {stopped}", tables),
    ]


def term_plot(title: str, uses: Mapping[str, int], colour: str) -> Plot:
    """Show how often each term is used, as bars."""
    draw = partial(plots.bars, title, dict(Counter(uses).most_common()), colour, ",")
    return Plot(f"{title}: {', '.join(uses)}", draw, 0.5 + 0.21 * len(uses), half=True, said=True)
