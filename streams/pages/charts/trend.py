"""Draws figures over time: a line for each, in the band of its interval."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, tzinfo
from itertools import groupby
from typing import NamedTuple

from ....models.primitives.times import iso_time
from ...results.shares import Share
from ..colours import CARD, MUTED, Colour
from ..document import Chart, Key, Readout
from ..formats import HOUR, interval
from ..markup import Node
from .marks import FONT, block, dot, label, rule, whole_percent
from .plot import TOP, Plot
from .time_axis import time_ticks

_MARGIN = 0.03
_LABEL_ROOM = 0.3  # Of the width, between two labels of events.


class Line(NamedTuple):
    """One figure at each time."""

    name: str
    colour: Colour
    values: Sequence[Share]
    known: float | None = None  # Its true value, drawn as dashes.
    dotted: bool = False  # For a figure of another kind than the rest, which gets no band.


class Span(NamedTuple):
    """Something that happened, at one time or between two."""

    label: str
    start: float
    end: float


@dataclass(frozen=True)
class Timeline:
    """The times that a trend covers, what to say of each, and what happened meanwhile."""

    times: Sequence[float]
    captions: Sequence[str]
    zone: tzinfo = UTC
    spans: Sequence[Span] = ()


def trend_chart(
    title: str,
    about: str,
    timeline: Timeline,
    lines: Sequence[Line],
    *,
    height: int = 280,
    figure: Callable[[Share], str] = interval,
    tick: Callable[[float], str] = whole_percent,
) -> Chart | None:
    """Draw the lines, or return None if they hold no figure."""
    times, lines = timeline.times, [line for line in lines if _known(line.values)]
    if not lines:
        return None
    xs = (times[0], times[-1]) if len(times) > 1 else (times[0] - HOUR, times[0] + HOUR)
    plot = Plot(xs, _range(lines), height)
    # All bands lie under all lines, and are fainter where many overlap.
    marks = [*_spans(plot, timeline.spans)]
    banded = [line for line in lines if not line.dotted]
    marks += [_band(plot, times, line, 0.18 if len(banded) <= 3 else 0.1) for line in banded]
    for line in lines:
        marks += _line(plot, times, line)
    symbols = [str(place) for place in range(1, len(lines) + 1)]
    marks += _end_labels(plot, lines, symbols)
    readouts = [
        Readout(
            round(plot.x(time), 4), iso_time(time), caption, [figure(n.values[at]) for n in lines]
        )
        for at, (time, caption) in enumerate(zip(times, timeline.captions, strict=True))
    ]
    legend = [
        Key(line.name, line.colour, text, symbol=symbol)
        for line, text, symbol in zip(lines, readouts[-1].figures, symbols, strict=True)
    ]
    strip = plot.strip(marks, time_ticks(*xs, timeline.zone), tick)
    return Chart(title, about, [strip], legend, readouts)


def _known(values: Sequence[Share]) -> list[float]:
    return [value.share for value in values if value.share is not None]


def _range(lines: Sequence[Line]) -> tuple[float, float]:
    """Hold every line and most of each band: the first few intervals can span everything."""
    shown = [line.known for line in lines if line.known is not None]
    for line in lines:
        later = [] if line.dotted else line.values[len(line.values) // 10 :]
        shown += _known(line.values)
        shown += [end for value in later for end in (value.low, value.high) if end is not None]
    low = min(shown)
    return max(low - _MARGIN, min(low, 0)), min(max(shown) + _MARGIN, 1)


def _runs(times: Sequence[float], line: Line) -> list[list[tuple[float, Share]]]:
    stretches = groupby(zip(times, line.values, strict=True), lambda pair: pair[1].share is None)
    return [list(run) for missing, run in stretches if not missing]


def _band(plot: Plot, times: Sequence[float], line: Line, opacity: float) -> Node:
    outlines = (
        [(t, v.high or 0) for t, v in run] + [(t, v.low or 0) for t, v in reversed(run)]
        for run in _runs(times, line)
    )
    return plot.path(outlines, line.colour, opacity=opacity)


def _line(plot: Plot, times: Sequence[float], line: Line) -> Iterator[Node]:
    runs = [[(time, value.share or 0) for time, value in run] for run in _runs(times, line)]
    if line.known is not None:
        y = plot.y(line.known)
        yield rule((0, y), (1, y), line.colour, stroke_dasharray="4 4")
    if line.dotted:
        yield plot.line(runs, line.colour, 1.6, stroke_dasharray="2 4")
    else:
        yield plot.line(runs, CARD, 4)  # An outline, which lifts the line off the bands.
        yield plot.line(runs, line.colour)
    yield from (dot(plot.x(r[0][0]), plot.y(r[0][1]), line.colour) for r in runs if len(r) == 1)


def _spans(plot: Plot, spans: Sequence[Span]) -> Iterator[Node]:
    labelled = -1.0
    for span in sorted(spans, key=lambda span: span.start):
        start, end = max(plot.x(span.start), 0), min(plot.x(span.end), 1)
        if start > end:
            continue
        if span.start == span.end:
            yield rule((start, TOP), (start, TOP + plot.height), MUTED, stroke_dasharray="4 4")
        else:
            yield block(start, max(end, start + 0.004), TOP, plot.height, MUTED, opacity=0.18)
        if start - labelled > _LABEL_ROOM:
            anchor, shift = ("end", -4) if start > 0.6 else ("start", 4)
            yield label(span.label, start, TOP + FONT, anchor, dx=shift)
            labelled = start


def _end_labels(plot: Plot, lines: Sequence[Line], symbols: Sequence[str]) -> Iterator[Node]:
    """Push crowded labels down, and then back up from the foot of the plot."""
    ends = sorted(zip((plot.y(_known(n.values)[-1]) for n in lines), symbols, strict=True))
    ys = [y for y, _ in ends]
    for at in range(1, len(ys)):
        ys[at] = max(ys[at], ys[at - 1] + FONT)
    for at, (_, symbol) in enumerate(ends):
        y = min(ys[at], TOP + plot.height - FONT * (len(ys) - 1 - at))
        yield label(symbol, 1, y + 4, "start", dx=5, font_weight=700)
