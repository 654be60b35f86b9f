"""The sections that lead the page: who is ahead, and how that has changed."""

from collections.abc import Sequence

from ...results.shares import Group, Point
from ..charts.bars import share_bar
from ..charts.trend import Line, Span, Timeline, trend_chart
from ..colours import MUTED
from ..document import Chart, Facts, Key, Note, Part, Section, Table
from ..formats import ago, bounds, counted, interval, moment, number, percent, seconds, span
from ..view import View
from ..wording import (
    COUNTING,
    NOT_A_POLL,
    cautions,
    has_shares,
    separation_figures,
    verdict,
    what_is_counted,
)

_MARKS_LISTED = 3


def answer_section(view: View) -> Section:
    """Give the verdict, the shares, and all that must be known before quoting them."""
    summary, counting = view.summary, COUNTING[view.summary.method]
    parts: list[Part] = [_shares(view)] if has_shares(summary) else []
    facts = {}
    if summary.unaligned.share is not None:
        facts["Unaligned accounts"] = interval(summary.unaligned)
    facts |= (apart := separation_figures(summary.polarization))
    facts |= {"Accounts": number(summary.accounts.seen), "Posts": number(summary.posts.counted)}
    if not view.is_replay:
        facts["Newest post"] = ago(summary.source.last_post, summary.time)
    parts.append(Facts(facts))
    parts += [Note(trend, "wait")] if (trend := summary.polarization.trend) else []
    parts += [Note(note, "warn") for note in cautions(summary)]
    terms = ["95% interval", "Seed"] if has_shares(summary) else ["Seed"]
    terms += ["Unaligned"] * (summary.unaligned.share is not None) + ["Apart"] * bool(apart)
    if has_shares(summary):
        parts.append(Note(NOT_A_POLL))
    kicker = " · ".join(filter(None, [f"Share of {counting.unit}", view.period]))
    return Section("answer", *verdict(summary), parts, terms, kicker)


def counts_section(view: View) -> Section:
    """Give the counts behind the shares, and say why the two differ."""
    summary = view.summary
    rows = [
        [name, number(score.accounts), number(score.posts), percent(score.post_share)]
        for name, score in summary.factions.items()
    ]
    rows.append(["Undecided", number(summary.accounts.undecided), "", ""])
    table = Table(["Faction", "Accounts decided", "Posts classified", "Part of those posts"], rows)
    about = COUNTING[summary.method].counts
    return Section("counts", "The counts", about, [table] * has_shares(summary), ["Decided"])


def trend_section(view: View) -> Section:
    """Draw the shares over time, in each view that was chosen."""
    charts = [chart for name in view.choices.views if (chart := _trend(view, name))]
    if view.catching_up:
        return Section("trend", "Over time", "", [Note("The trend is being worked out.", "wait")])
    if not charts:
        waiting = Note("There is no trend until enough accounts have a faction.", "wait")
        return Section("trend", "Over time", "", [waiting])
    marks = sorted(_marks(view), reverse=True)
    notes = [Note(text) for _, text in marks[:_MARKS_LISTED]]
    if earlier := marks[_MARKS_LISTED:]:
        notes.append(Note(f"And {len(earlier)} earlier."))
    return Section("trend", "Over time", "", [*charts, *notes])


def timeline(view: View, points: Sequence[Point], groups: Sequence[Group]) -> Timeline:
    """Describe the points of a trend, with the gaps and changes of seeds among them."""
    summary, times = view.summary, [seconds(point.time) for point in points]
    captions = [
        f"{moment(time, view.zone)} · "
        + ("too few accounts to show" if g.accounts is None else counted(g.accounts, "account"))
        for time, g in zip(times, groups, strict=True)
    ]
    spans = [Span("Gap", seconds(gap.start), seconds(gap.end)) for gap in summary.source.gaps]
    spans += [Span("Seeds changed", t, t) for t in map(seconds, summary.model.seeds_changed)]
    return Timeline(times, captions, view.zone, spans)


def _shares(view: View) -> Chart:
    scores = view.summary.factions
    # Two factions keep their places, so that a close race does not make them jump.
    many = len(scores) > 2
    names = sorted(scores, key=lambda name: -(scores[name].share or 0)) if many else list(scores)
    # In a crowded field, bars out of 100% would all be stubs.
    scale = min(1, 1.1 * max(score.high or 0 for score in scores.values())) if many else 1
    strips = [
        share_bar(
            Key(name, view.colours[name], percent(scores[name].share), bounds(scores[name])),
            scores[name],
            scale or 1,
            9 if many else 14,
        )
        for name in names
    ]
    title = f"Share of {COUNTING[view.summary.method].unit}, with 95% intervals"
    return Chart(title, what_is_counted(view.summary), strips, size="lead")


def _trend(view: View, name: str) -> Chart | None:
    groups: list[Group] = [getattr(point, name) for point in view.points]
    lines = [
        Line(faction, colour, [group.factions[faction] for group in groups])
        for faction, colour in view.colours.items()
    ]
    if not any(share.share is not None for line in lines for share in line.values):
        return None
    lines.append(
        Line("Unaligned, of all accounts", MUTED, [g.unaligned for g in groups], dotted=True)
    )
    window, unit = span(view.series.window_hours), COUNTING[view.summary.method].unit
    title, covered = {
        "cumulative": (f"Share of {unit}, counting all posts so far", "every post up to it"),
        "window": (f"Share of {unit} in each {window}", f"only the {window} before it"),
    }[name]
    about = (
        f"Each point covers {covered}, as the current model judges them. Bands are 95% "
        f"intervals. Times are in {view.zone}."
    )
    height = 460 if len(view.choices.views) == 1 else 260
    return trend_chart(title, about, timeline(view, view.points, groups), lines, height=height)


def _marks(view: View) -> list[tuple[str, str]]:
    def at(time: str) -> str:
        return moment(seconds(time), view.zone)

    return [
        (gap.start, f"Posts are missing from {at(gap.start)} to {at(gap.end)}: {gap.reason}")
        for gap in view.summary.source.gaps
    ] + [(time, f"The seeds changed at {at(time)}.") for time in view.summary.model.seeds_changed]
