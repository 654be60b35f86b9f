"""Charts with a row for each name. A name has a line to itself, so none is ever cut."""

from collections.abc import Mapping, Sequence

from ...results.shares import Share
from ..colours import INK, MUTED, RULE, Colour
from ..document import Chart, Key, Strip
from ..formats import interval
from .marks import block, dot, label, round_ticks, rule, whole_percent

_ROW = 9  # Pixels for each faction in a row of intervals.
_COLUMN = 200  # Pixels for a histogram's tallest column.
_PIN = 0.12  # The part of a narrow chart's width that a pin and its number take.


def bar(key: Key, length: float, colour: Colour, height: int = 5) -> Strip:
    """Draw one bar, whose length is a part of the whole width."""
    marks = [block(0, 1, 0, height, RULE, rx=2), block(0, length, 0, height, colour, rx=2)]
    return Strip(marks, height, key)


def share_bar(key: Key, share: Share, scale: float, height: int) -> Strip:
    """Draw a share as a bar, with a whisker for its interval. `scale` fills the width."""
    marks = list(bar(key, (share.share or 0) / scale, key.colour or MUTED, height).marks)
    if share.low is not None and share.high is not None:
        low, high, middle = share.low / scale, share.high / scale, height / 2
        marks += [rule((low, middle), (high, middle), INK, stroke_width=2)]
        marks += [rule((end, -2), (end, height + 2), INK, stroke_width=2) for end in (low, high)]
    return Strip(marks, height, key)


def bar_chart(
    title: str, about: str, values: Mapping[str, float], colour: Colour, style: str = ","
) -> Chart:
    """Draw a bar for each value, scaled to the largest."""
    most = max(values.values()) or 1
    strips = [
        bar(Key(name, figure=format(value, style)), value / most, colour)
        for name, value in values.items()
    ]
    return Chart(title, about, strips, size="half", spoken=f"{title}: {', '.join(values)}")


def interval_chart(
    title: str,
    about: str,
    rows: Mapping[str, Mapping[str, Share]],
    colours: Mapping[str, Colour],
    known: Mapping[str, float],
) -> Chart:
    """Draw a dot and its interval for each faction in each row, and `known` shares as dashes."""
    highs = [share.high or 0 for shares in rows.values() for share in shares.values()]
    scale = min(1, max([*highs, *known.values()]) + 0.05)
    ticks, height = round_ticks(0, scale), _ROW * (len(colours) + 1)
    grid = [rule((tick / scale, 0), (tick / scale, height), RULE) for tick in ticks]
    grid += [
        rule((share / scale, 0), (share / scale, height), colours[name], stroke_dasharray="3 3")
        for name, share in known.items()
    ]
    strips = []
    for name, shares in rows.items():
        marks = list(grid)
        for place, (faction, colour) in enumerate(colours.items(), 1):
            share, y = shares[faction], _ROW * place
            if share.share is not None:
                low, high = (share.low or 0) / scale, (share.high or 0) / scale
                marks += [block(low, high, y - 2, 4, colour, opacity=0.45)]
                marks += [dot(share.share / scale, y, colour)]
        strips.append(Strip(marks, height, Key(name, remark=_largest(shares)), 10, 16))
    axis = [label(whole_percent(tick), tick / scale, 10, "middle") for tick in ticks]
    legend = [Key(name, colour) for name, colour in colours.items()]
    return Chart(title, about, [*strips, Strip(axis, 14, None, 10, 16)], legend)


def histogram(
    title: str, about: str, counts: Sequence[float], pins: Sequence[tuple[str, Colour, float]]
) -> Chart:
    """Draw a column for each count. A pin is a name, a colour and a place across, from 0 to 1."""
    most, width = max(counts) or 1, 1 / len(counts)
    marks = [
        block(n * width, (n + 0.9) * width, _COLUMN - tall, tall, MUTED, opacity=0.7)
        for n, tall in enumerate(_COLUMN * count / most for count in counts)
    ]
    marks.append(rule((0, _COLUMN), (1, _COLUMN), MUTED))
    legend, row_ends = [], []
    for number, (name, colour, place) in enumerate(sorted(pins, key=lambda pin: pin[2]), 1):
        # A pin that would touch its neighbour goes a row lower.
        row = next((at for at, end in enumerate(row_ends) if place - end > _PIN), len(row_ends))
        row_ends[row : row + 1] = [place]
        y = _COLUMN + 12 + 15 * row
        marks += [dot(place, y, colour, 5), label(str(number), place, y + 4, "start", dx=7)]
        legend.append(Key(name, colour, symbol=str(number)))
    strip = Strip(marks, _COLUMN + 6 + 15 * len(row_ends), None, 6, 22)
    return Chart(title, about, [strip], legend, size="half")


def _largest(shares: Mapping[str, Share]) -> str:
    name = max(shares, key=lambda name: shares[name].share or 0)
    return (
        "No shares" if shares[name].share is None else f"Largest: {name}, {interval(shares[name])}"
    )
