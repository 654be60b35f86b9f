"""The report of `evaluate`."""

from collections.abc import Mapping
from datetime import UTC

from ...models.campaign.schema import Campaign
from ...streams.pages.charts.bars import interval_chart
from ...streams.pages.charts.trend import Line, Timeline, trend_chart
from ...streams.pages.colours import Colour, colours_of
from ...streams.pages.document import Document, Facts, Note, Part, Section, Table
from ...streams.pages.formats import counted, date, interval, number, percent, seconds
from ...streams.pages.wording import COUNTING, NOT_A_POLL, losses
from ..evaluation.comparison import Evaluation
from ..evaluation.votes import VoteErrors, winner
from .labels import labels_section
from .regions import checks_section, regions_section


def evaluation_document(campaign: Campaign, result: Evaluation) -> Document:
    """Set the methods beside each other, and beside whatever is known to be true."""
    colours = colours_of({name: faction.colour for name, faction in campaign.factions.items()})
    period = "Posts with no dates"
    if result.first_day and result.last_day:
        first, last = (date(_midnight(day), UTC) for day in (result.first_day, result.last_day))
        period = f"Posts from {first} to {last}"
    sections = [
        _overview(result, period),
        _shares(result, colours),
        _against_result(result),
        labels_section(result),
        _days(result, colours),
        regions_section(campaign, result, colours),
        checks_section(campaign, result),
    ]
    first = result.methods[result.daily_method]
    small_print = [f"{period}.", first.caveat or "", *losses(first.posts.skipped), NOT_A_POLL]
    return Document(result.campaign, sections, " ".join(filter(None, small_print)))


def _overview(result: Evaluation, period: str) -> Section:
    first, methods = result.methods[result.daily_method], {}
    for name, method in result.methods.items():
        for note in method.notes:
            methods.setdefault(note, []).append(name)
    notes = result.notes + [f"{', '.join(names)}: {note}" for note, names in methods.items()]
    facts = Facts({"Posts": number(first.posts.counted), "Accounts": number(first.accounts.seen)})
    title = first.caveat or f"{counted(len(result.methods), 'method')} on the same posts"
    parts = [facts, *(Note(note, "warn") for note in notes)]
    return Section("answer", title, NOT_A_POLL, parts, kicker=period)


def _known(result: Evaluation) -> tuple[Mapping[str, float], str]:
    """Give the shares that the charts draw as dashes, and a sentence that says so."""
    if result.labels and any(result.labels.shares.values()):
        return result.labels.shares, " Dashes are the shares of the labelled accounts."
    total = sum(result.result.values())
    shares = {name: value / total for name, value in result.result.items()}
    return shares, " Dashes are the official result, scaled to 100%." * bool(shares)


def _shares(result: Evaluation, colours: Mapping[str, Colour]) -> Section:
    known, dashes = _known(result)
    methods = result.methods.items()
    shares = {f"{name} (of {COUNTING[name].unit})": m.factions for name, m in methods}
    rows = [[n, *map(interval, (*m.factions.values(), m.unaligned))] for n, m in methods]
    counts = [
        [n, COUNTING[n].whole, m.rests_on, number(m.posts.classified), number(m.accounts.decided)]
        for n, m in methods
    ]
    header = ["Method", "Shares are of", "Rests on", "Posts classified", "Accounts decided"]
    about = f"Dots are shares, and bars are 95% intervals.{dashes}"
    parts = [
        interval_chart("Each method's shares", about, shares, colours, known),
        Table(["Method", *colours, "Unaligned"], rows),
        Table(header, counts),
    ]
    about = "Only the intervals of the accounts method allow for a biased choice of seeds."
    terms = ["95% interval", "Seed", "Unaligned", "Decided"]
    return Section("shares", "Shares by method", about, parts, terms)


def _against_result(result: Evaluation) -> Section:
    def measures(errors: VoteErrors) -> list[str]:
        called = f"{errors.winner or 'tie'} ({'right' if errors.winner_right else 'wrong'})"
        return [f"{errors.mae:.2f}", percent(errors.mape), number(errors.log_acc, ".3f"), called]

    estimates = {name: method.against_result for name, method in result.methods.items()}
    estimates |= {f"Poll: {name}": errors for name, errors in result.polls.items()}
    official = [f"{value:.2f}" for value in result.result.values()]
    rows = [["Official result", *official, "", "", "", winner(result.result) or "tie"]]
    rows += [
        [name, *(f"{value:.2f}" for value in errors.scaled.values()), *measures(errors)]
        if errors
        else [name, *["-"] * (len(official) + 4)]
        for name, errors in estimates.items()
    ]
    table = Table(["Source", *result.result, "MAE", "MAPE", "LogAcc", "Winner"], rows)
    about = "Estimates are scaled to the result's sum. Closeness to one election proves little."
    parts = [table] * bool(official)
    return Section("result", "Against the official result", about, parts, ["MAE", "MAPE", "LogAcc"])


def _days(result: Evaluation, colours: Mapping[str, Colour]) -> Section:
    days, (known, dashes) = result.days, _known(result)
    rows = [
        [day.date, number(day.posts), *map(interval, day.factions.values()), day.leader or "-"]
        for day in days
    ]
    parts: list[Part] = [Table(["Day", "Posts", *colours, "Leader"], rows)] * bool(rows)
    lines = [
        Line(name, colour, [day.factions[name] for day in days], known.get(name))
        for name, colour in colours.items()
    ]
    times = [_midnight(day.date) for day in days]
    timeline = Timeline(times, [date(time, UTC) for time in times])
    title = f"Share of {COUNTING[result.daily_method].unit} at the end of each day"
    chart = trend_chart(title, f"Bands are 95% intervals.{dashes}", timeline, lines)
    about = (
        f"The {result.daily_method} method at the end of each day (UTC), trained again on only the "
        "posts up to then."
    )
    charts = [chart] if chart and len(days) > 1 else []
    return Section("days", "What it would have said", about, [*charts, *parts])


def _midnight(day: str) -> float:
    return seconds(f"{day}T00:00Z")
