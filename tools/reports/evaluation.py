"""The report of `evaluate`."""

from collections.abc import Mapping
from functools import partial

from ...models.campaign.schema import Campaign
from ..evaluation.comparison import Evaluation
from ..evaluation.votes import VoteErrors, winner
from ..terminal.table import interval, percent
from . import plots
from .document import Document, Plot, Section, Table, number
from .regions import checks_section, regions_section


def evaluation_document(campaign: Campaign, result: Evaluation) -> Document:
    paint = plots.colours({name: faction.colour for name, faction in campaign.factions.items()})
    first = result.methods[result.daily_method]
    headline = [
        ("Posts", number(first.posts.counted), "each counted once"),
        ("Accounts", number(first.accounts.seen), "with a post held"),
        ("Methods", number(len(result.methods)), "on the same posts"),
    ]
    notes: dict[str, list[str]] = {}
    for name, method in result.methods.items():
        for note in method.notes:
            notes.setdefault(note, []).append(name)
    sections = [
        _shares(result, paint),
        _against_result(result),
        _against_labels(result),
        _days(result, paint),
        regions_section(campaign, result, paint),
        checks_section(campaign, result),
    ]
    remarks = result.notes + [f"{', '.join(names)}: {note}" for note, names in notes.items()]
    return Document("evaluate", result.campaign, headline, remarks, sections, result.provenance)


def _known_shares(result: Evaluation) -> plots.Marks:
    if result.labels and result.labels.accounts:
        return plots.Marks("Labelled accounts", result.labels.shares)
    total = sum(result.result.values())
    shares = {name: value / total for name, value in result.result.items()}
    return plots.Marks("Official result, scaled to 100%", shares)


def _shares(result: Evaluation, paint: Mapping[str, str]) -> Section:
    marks = _known_shares(result)
    shares = {name: method.factions for name, method in result.methods.items()}
    rows = [
        [
            name,
            *map(interval, m.factions.values()),
            number(m.posts.classified),
            number(m.accounts.decided),
        ]
        for name, m in result.methods.items()
    ]
    height = plots.intervals_height(len(shares), len(paint))
    return Section(
        "Shares by method",
        "With 95% intervals. sentiment, adaptive and emoji count posts; the others count accounts.",
        [
            Plot("Shares by method", partial(plots.intervals, shares, paint, marks), height),
            Table(["Method", *paint, "Posts classified", "Accounts decided"], rows),
        ],
    )


def _against_result(result: Evaluation) -> Section:
    def row(name: str, errors: VoteErrors | None) -> list[str]:
        if not errors:
            return [name] + ["-"] * (len(result.result) + 4)
        called = f"{errors.winner or 'tie'} ({'right' if errors.winner_right else 'wrong'})"
        measures = f"{errors.mae:.2f}", percent(errors.mape), number(errors.log_acc, ".3f")
        return [name, *(f"{value:.2f}" for value in errors.scaled.values()), *measures, called]

    estimates = {name: method.against_result for name, method in result.methods.items()}
    estimates |= {f"Poll: {name}": errors for name, errors in result.polls.items()}
    official = [f"{value:.2f}" for value in result.result.values()]
    rows = [["Official result", *official, "", "", "", winner(result.result) or "tie"]]
    rows += [row(name, errors) for name, errors in estimates.items()]
    return Section(
        "Against the official result",
        "Estimates are scaled to the result's sum, and MAE is in points. Accounts are not voters: "
        "closeness to one election proves little.",
        [Table(["", *result.result, "MAE", "MAPE", "LogAcc", "Winner"], rows)] * bool(official),
    )


def _against_labels(result: Evaluation) -> Section:
    errors = {name: e for name, method in result.methods.items() if (e := method.against_labels)}
    if not errors or not (labels := result.labels):
        return Section("", "", [])
    rows = [
        [name]
        + [percent(part) for a in (e.posts, e.accounts) for part in (a.accuracy, a.wrong)]
        + [number(e.share_error, ".1f"), {True: "yes", False: "no", None: "-"}[e.covered]]
        for name, e in errors.items()
    ]
    header = ["Method", "Posts right", "Posts wrong", "Accounts right", "Accounts wrong"]
    true = ", ".join(f"{name} {percent(share)}" for name, share in labels.shares.items())
    return Section(
        "Against the labels",
        f"Of {labels.posts:,} labelled posts and {labels.accounts:,} accounts ({true}). What is "
        "neither right nor wrong is undecided. The share error is in points.",
        [Table([*header, "Share error", "Inside the interval"], rows)],
    )


def _days(result: Evaluation, paint: Mapping[str, str]) -> Section:
    rows = [
        [day.date, number(day.posts), *map(interval, day.factions.values()), day.leader or "-"]
        for day in result.days
    ]
    points = {day.date: day.factions for day in result.days}
    plot = Plot("Shares by day", partial(plots.trend, points, paint, _known_shares(result)), 3)
    return Section(
        "What it would have said",
        f"The {result.daily_method} method at the end of each day (UTC), trained again on only the "
        "posts up to then.",
        [plot] * (len(rows) > 1) + [Table(["Day", "Posts", *paint, "Leader"], rows)] * bool(rows),
    )
