"""The section on how far apart the camps are."""

from collections.abc import Iterator
from dataclasses import replace

from ....models.analysis.shapes import Polarization, Positions, Separation
from ..charts.bars import histogram
from ..charts.trend import Line, trend_chart
from ..colours import INK, shaded
from ..document import Chart, Facts, Note, Part, Section, Table
from ..formats import measure, percent, span
from ..glossary import GLOSSARY
from ..view import View
from ..wording import MEASURES, measures_of, separation_figures
from .answer import timeline

_COLOURS = {"language": INK, "reposts": shaded("#8c6bb1")}


def polarization_section(view: View) -> Section:
    """Give the two measures, their trend, the spread of positions, and who reposts whom."""
    polarization = view.summary.polarization
    reasons = dict.fromkeys(
        m.reason for m in (polarization.language, polarization.reposts) if m.reason
    )
    parts: list[Part] = [Facts(facts)] if (facts := separation_figures(polarization)) else []
    parts += [Note(reason, lead="Not measured") for reason in reasons]
    parts += filter(
        None, [_trend(view), polarization.positions and _spread(view, polarization.positions)]
    )
    parts += _tables(polarization)
    terms = ["Apart", *["Position"] * bool(polarization.positions)]
    return Section(
        "polarization", "How far apart are the camps?", polarization.trend or "", parts, terms
    )


def pairs_table(polarization: Polarization) -> Table:
    """Give a row to each pair of factions, with the closest first, which shows the blocs."""

    def distance(separation: Separation) -> float:
        values = [m.share for m in measures_of(separation).values() if m.share is not None]
        return sum(values) / len(values) if values else 2

    rows = [
        [" and ".join(pair.factions), *(measure(m) for m in measures_of(pair).values())]
        for pair in sorted(polarization.pairs, key=distance)
    ]
    return Table(["Pair", *MEASURES.values()], rows, "Each pair of factions, the closest first")


def _trend(view: View) -> Chart | None:
    points = view.points
    separations = [point.polarization or Separation() for point in points]
    lines = [
        Line(name, _COLOURS[key], [measures_of(s)[name] for s in separations])
        for key, name in MEASURES.items()
    ]
    title = f"Polarization in each {span(view.series.window_hours)}"
    about = f"{GLOSSARY['Apart']} Bands are 95% intervals. Times are in {view.zone}."
    times = timeline(view, points, [point.window for point in points])
    chart = trend_chart(
        title, about, times, lines, height=200, figure=measure, tick="{:.2g}".format
    )
    return chart and replace(chart, size="half")


def _spread(view: View, positions: Positions) -> Chart:
    start, end = positions.edges[0], positions.edges[-1]
    pins = [
        (name, view.colours[name], min(max((place - start) / (end - start), 0), 1))
        for name, place in positions.factions.items()
    ]
    about = (
        "Columns count the accounts at each position, and the outer two also hold all beyond them. "
        "Dots mark each faction's typical account. Two humps mean that few stand between the camps."
    )
    return histogram("Where the accounts stand", about, positions.parts, pins)


def _tables(polarization: Polarization) -> Iterator[Table]:
    if reposting := polarization.reposting:
        sources = list(next(iter(reposting.values())).factions)
        parts = [[*(r.factions[name] for name in sources), r.mixed] for r in reposting.values()]
        rows = [[name, *map(percent, row)] for name, row in zip(reposting, parts, strict=True)]
        header = ["Reposts by", *(f"Sources of {name}" for name in sources), "Mixed sources"]
        title = "Who reposts whom, with each source placed by its other reposters"
        yield Table(header, rows, title, parts)
    if polarization.pairs:
        yield pairs_table(polarization)
