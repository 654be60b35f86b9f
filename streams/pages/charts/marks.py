"""The shapes that charts are made of."""

import math

from ..colours import MUTED, Colour
from ..markup import Node, element

FILE_WIDTH = 720  # Of a downloaded chart, inside its margins.
FONT = 12


def across(fraction: float) -> str:
    """Write a place across a strip."""
    return f"{100 * fraction:.2f}%"


def mark(kind: str, colour: Colour, *children: object, **attributes: object) -> Node:
    """Make a shape that is filled with a colour, unless its attributes say otherwise."""
    return element(kind, *children, **{"fill": "currentColor"} | colour.attributes | attributes)


def rule(
    start: tuple[float, float], end: tuple[float, float], colour: Colour, **style: object
) -> Node:
    """Make a straight line. Each end is a fraction across, and pixels down."""
    ends = {"x1": across(start[0]), "y1": f"{start[1]:.1f}"}
    ends |= {"x2": across(end[0]), "y2": f"{end[1]:.1f}"}
    return mark("line", colour, stroke="currentColor", **ends, **style)


def block(
    start: float, end: float, top: float, height: float, colour: Colour, **style: object
) -> Node:
    """Make a rectangle between two fractions across."""
    place = {"x": across(start), "width": across(max(end - start, 0)), "y": f"{top:.1f}"}
    return mark("rect", colour, height=f"{height:.1f}", **place, **style)


def dot(x: float, y: float, colour: Colour, radius: float = 3.5) -> Node:
    """Make a dot."""
    return mark("circle", colour, cx=across(x), cy=f"{y:.1f}", r=radius)


def label(text: str, x: float, y: float, anchor: str, kind: str = "text", **style: object) -> Node:
    """Make a line of text."""
    place = {"x": across(x), "y": f"{y:.1f}", "text_anchor": anchor, "font_size": FONT}
    return mark(kind, MUTED, text, **place, **style)


def round_ticks(low: float, high: float, most: int = 5) -> list[float]:
    """Choose round numbers between two others."""
    least = (high - low) / most
    unit = 10 ** math.floor(math.log10(least))
    step = next(size * unit for size in (1, 2, 5, 10) if size * unit >= least * 0.999)
    return [n * step for n in range(math.ceil(low / step - 1e-9), int(high / step + 1e-9) + 1)]


def whole_percent(fraction: float) -> str:
    """Write a tick of an axis of shares."""
    return f"{100 * fraction:.3g}%"
