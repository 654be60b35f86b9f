"""A plot with two axes, and the charts of points that are drawn on one."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from ..colours import MUTED, PALETTE, RULE, Colour, colours_of, shaded
from ..document import Chart, Key, Strip
from ..markup import Node, element
from .marks import FILE_WIDTH, dot, label, mark, round_ticks, rule, whole_percent

LEFT, RIGHT, TOP, BOTTOM = 38, 20, 8, 22  # Pixels for labels.
_WIDTH = FILE_WIDTH - LEFT - RIGHT

Pair = tuple[float, float]


@dataclass(frozen=True)
class Plot:
    """Places values between the ends of two axes."""

    xs: Pair
    ys: Pair
    height: int = 240

    def x(self, value: float) -> float:
        """Give a value's place across, from 0 to 1."""
        return (value - self.xs[0]) / (self.xs[1] - self.xs[0])

    def y(self, value: float) -> float:
        """Give a value's place down, in pixels. One beyond the axis stays at its end."""
        part = (self.ys[1] - value) / (self.ys[1] - self.ys[0])
        return TOP + self.height * min(max(part, 0), 1)

    def path(self, runs: Iterable[Iterable[Pair]], colour: Colour, **style: object) -> Node:
        """Join each run of points. The path stretches with the page, and its stroke does not."""
        steps = (
            "M" + " ".join(f"{_WIDTH * self.x(x):.1f},{self.y(y):.1f}" for x, y in run)
            for run in runs
        )
        path = mark("path", colour, d="".join(steps), vector_effect="non-scaling-stroke", **style)
        box = {"viewBox": f"0 0 {_WIDTH} {TOP + self.height}", "height": TOP + self.height}
        return element("svg", path, preserveAspectRatio="none", overflow="visible", **box)

    def line(
        self, runs: Iterable[Iterable[Pair]], colour: Colour, width: float = 2.2, **style: object
    ) -> Node:
        """Draw a line through each run of points."""
        stroke = {"stroke": "currentColor", "stroke_width": width, "stroke_linejoin": "round"}
        return self.path(runs, colour, fill="none", **stroke, **style)

    def strip(
        self,
        marks: Iterable[Node],
        x_ticks: Mapping[float, str],
        y_style: Callable[[float], str] = whole_percent,
    ) -> Strip:
        """Put the marks over a grid. A narrow page drops every second label of a crowded axis."""
        grid, foot = [], TOP + self.height
        for tick in round_ticks(*self.ys):
            y = self.y(tick)
            grid += [rule((0, y), (1, y), RULE), label(y_style(tick), 0, y + 4, "end", dx=-5)]
        # Where dates stand among times of day, it is the dates that must stay.
        kept = next((at for at, text in enumerate(x_ticks.values()) if ":" not in text), 0)
        for place, (tick, text) in enumerate(x_ticks.items(), kept):
            kind, x = "text.minor" if place % 2 and len(x_ticks) > 3 else "text", self.x(tick)
            grid += [
                rule((x, foot), (x, foot + 4), MUTED),
                label(text, x, foot + 17, "middle", kind),
            ]
        return Strip([*grid, *marks], foot + BOTTOM, None, LEFT, RIGHT)


def calibration_chart(title: str, subject: str, curves: Mapping[str, Sequence[Pair]]) -> Chart:
    """Draw how often answers were true against the probability that they were given."""
    plot, colours = Plot((0, 1), (0, 1), 200), colours_of(dict.fromkeys(curves))
    marks = [rule((0, plot.y(0)), (1, plot.y(1)), MUTED, stroke_dasharray="4 4")]
    for name, curve in curves.items():
        marks += [plot.line([curve], colours[name])] if curve else []
        marks += [dot(said, plot.y(true), colours[name]) for said, true in curve]
    about = (
        f"Across: the probability given to {subject}. Up: how often that was true. "
        "On the dashed line, the two agree."
    )
    strip = plot.strip(marks, {tick: whole_percent(tick) for tick in (0, 0.25, 0.5, 0.75, 1)})
    legend = [Key(name, colour) for name, colour in colours.items() if len(curves) > 1]
    return Chart(title, about, [strip], legend, size="half")


def scatter_chart(title: str, about: str, points: Mapping[str, Pair]) -> Chart:
    """Draw a numbered dot for each pair of counts, and name the numbers in the legend."""
    most_x, most_y = (1.1 * max(column) for column in zip(*points.values(), strict=True))
    plot, colour, marks = Plot((0, most_x), (0, most_y)), shaded(PALETTE[0]), []
    for place, (x, y) in enumerate(points.values(), 1):
        marks += [dot(plot.x(x), plot.y(y), colour)]
        marks += [label(str(place), plot.x(x), plot.y(y) - 6, "middle")]
    strip = plot.strip(marks, {tick: _short(tick) for tick in round_ticks(0, most_x)}, _short)
    legend = [Key(name, symbol=str(place)) for place, name in enumerate(points, 1)]
    return Chart(title, about, [strip], legend)


def _short(count: float) -> str:
    size, suffix = next(
        (u for u in ((1e9, "bn"), (1e6, "m"), (1e3, "k")) if count >= u[0]), (1, "")
    )
    return f"{count / size:g}{suffix}"
