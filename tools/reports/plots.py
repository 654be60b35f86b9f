"""The pictures. Each draws on the matplotlib axes that it is given last."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from ...streams.results.shares import Share

# Okabe and Ito's colours, as on the dashboard.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#777777", "#f0e442")
GREY = "#5a6270"
MAX_LABEL = 28

Shares = Mapping[str, Share]


class Marks(NamedTuple):
    """Known shares, drawn as dashed lines."""

    name: str = ""
    shares: Mapping[str, float] = {}


def colours(chosen: Mapping[str, str | None]) -> dict[str, str]:
    spare = cycle([colour for colour in PALETTE if colour not in chosen.values()] or PALETTE)
    return {name: colour or next(spare) for name, colour in chosen.items()}


def intervals_height(rows: int, factions: int) -> float:
    return 1 + rows * (0.16 + 0.11 * factions)


def intervals(
    rows: Mapping[str, Shares], paint: Mapping[str, str], marks: Marks, axes: Any
) -> None:
    """A dot and a bar for each share."""
    handles = []
    for index, (name, colour) in enumerate(paint.items()):
        share, low, high = _columns([shares[name] for shares in rows.values()])
        y = np.arange(len(rows)) + 0.6 * ((index + 0.5) / len(paint) - 0.5)
        axes.hlines(y, low, high, colour, linewidth=3, alpha=0.4)
        handles += axes.plot(share, y, "o", color=colour, markersize=5)
        if name in marks.shares:
            axes.axvline(marks.shares[name], color=colour, linestyle="--", linewidth=1)
    axes.set_yticks(range(len(rows)), map(_short, rows))
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.grid(axis="x")
    _as_percent(axes.xaxis)
    _legend(axes, handles, paint, marks)


def trend(points: Mapping[str, Shares], paint: Mapping[str, str], marks: Marks, axes: Any) -> None:
    """Shares with their intervals, by ISO time."""
    times, handles = list(map(datetime.fromisoformat, points)), []
    for name, colour in paint.items():
        share, low, high = _columns([shares[name] for shares in points.values()])
        axes.fill_between(times, low, high, color=colour, alpha=0.15, linewidth=0)
        handles += axes.plot(times, share, "o-" if len(times) < 40 else "-", color=colour, ms=4)
        if name in marks.shares:
            axes.axhline(marks.shares[name], color=colour, linestyle="--", linewidth=1)
    axes.grid(axis="y")
    _as_percent(axes.yaxis)
    _legend(axes, handles, paint, marks)


def bars(title: str, values: Mapping[str, float], colour: str, style: str, axes: Any) -> None:
    drawn = axes.barh(range(len(values)), list(values.values()), 0.7, color=colour)
    axes.bar_label(
        drawn, [format(value, style) for value in values.values()], padding=3, color=GREY
    )
    axes.set_yticks(range(len(values)), map(_short, values))
    axes.set(title=_short(title, 48), xticks=[], ylim=(len(values) - 0.4, -0.6))
    axes.spines["bottom"].set_visible(False)
    axes.margins(x=0.16)


def confusion(names: Sequence[str], counts: Sequence[Sequence[int]], axes: Any) -> None:
    matrix, many = np.array(counts), len(names) > 4
    parts = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)
    axes.pcolormesh(parts, cmap="Blues", vmin=0, vmax=1, edgecolors="white", linewidth=1)
    for (row, column), count in np.ndenumerate(matrix):
        if count and len(names) <= 20:
            ink = "white" if parts[row, column] > 0.55 else "black"
            place = {"ha": "center", "va": "center", "size": 7 if many else 11}
            axes.text(column + 0.5, row + 0.5, f"{count:,}", color=ink, **place)
    centres, labels = np.arange(len(names)) + 0.5, [_short(name, 16) for name in names]
    axes.set_xticks(centres, labels, rotation=45 * many, ha="right" if many else "center")
    axes.set_yticks(centres, labels)
    axes.set(title="Confusion matrix", xlabel="Answer", ylabel="Label", ylim=(len(names), 0))


def calibration(
    title: str, curves: Mapping[str, Sequence[tuple[float, float]]], subject: str, axes: Any
) -> None:
    axes.plot([0, 1], [0, 1], "--", color=GREY, linewidth=1)
    handles = [
        axes.plot(*zip(*points, strict=True), "o-", color=colour, markersize=4)[0]
        for points, colour in zip(curves.values(), cycle(PALETTE), strict=False)
    ]
    axes.set(title=title, xlabel=f"Probability given to {_short(subject)}", ylabel="How often true")
    axes.grid()
    _as_percent(axes.xaxis)
    _as_percent(axes.yaxis)
    if len(curves) > 1:
        axes.legend(handles, list(curves), loc="upper left")


def scatter(points: Mapping[str, tuple[int, int]], axes: Any) -> None:
    for name, point in points.items():
        axes.plot(*point, "o", color=PALETTE[0])
        if len(points) <= 25:
            axes.annotate(
                _short(name), point, (2, 4), textcoords="offset points", size=8, rotation=40
            )
    axes.set(xlabel="Population", ylabel="Accounts")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(0.1, 0.3)
    axes.set_ylim(bottom=0)
    axes.grid()


def _columns(shares: Sequence[Share]) -> np.ndarray:
    return np.array([(share.share, share.low, share.high) for share in shares], float).T


def _as_percent(axis: Any) -> None:
    axis.set_major_formatter(lambda value, _: f"{100 * value:.3g}%")


def _legend(axes: Any, handles: list, names: Mapping[str, str], marks: Marks) -> None:
    labels = list(map(_short, names))
    if marks.shares:
        handles += axes.plot([], [], "--", color=GREY, linewidth=1)
        labels.append(marks.name)
    axes.legend(handles, labels, loc="lower left", bbox_to_anchor=(0, 1), ncols=5)


def _short(text: str, length: int = MAX_LABEL) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
