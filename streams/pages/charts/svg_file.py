"""Writes a chart as an SVG file that stands alone, with its title, period and caveats."""

import textwrap
import unicodedata
from collections.abc import Iterator

from ..colours import CARD, INK, MUTED, Colour
from ..document import Chart, Document, Key, Strip
from ..markup import Node, element, serialised
from .marks import FILE_WIDTH, mark

_MARGIN = 28
_LETTER = 0.56  # A generous width for a letter, in font sizes. The reader's fonts are unknown.
_FIGURE_ROOM = 170


def svg_file(chart: Chart, document: Document) -> str:
    """Lay the chart out from top to bottom, on white."""
    sheet = _Sheet()
    sheet.write(document.title, 13, MUTED)
    sheet.write(chart.title, 20, INK, font_weight=700)
    sheet.write(chart.about, 13, MUTED)
    sheet.y += 8
    if chart.readouts:
        sheet.write(chart.readouts[-1].caption, 12, MUTED)
    for key in chart.legend:
        sheet.name(key)
    for strip in chart.strips:
        sheet.draw(strip)
    small_print = document.small_print.replace(f"{chart.about} ", "")
    sheet.write(f"{small_print} Made with factionwatch.", 12, MUTED)
    width, height = FILE_WIDTH + 2 * _MARGIN, round(sheet.y + _MARGIN)
    root = element(
        "svg",
        element("title", chart.title),
        element("rect", width=width, height=height, fill=CARD.light),
        sheet.nodes,
        xmlns="http://www.w3.org/2000/svg",
        width=width,
        height=height,
        viewBox=f"0 0 {width} {height}",
        font_family="Inter, Helvetica, Arial, sans-serif",
    )
    return serialised(_unthemed(root))


class _Sheet:
    """Stacks lines of text and strips."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.y = _MARGIN - 8.0

    def write(
        self, text: str, size: int, colour: Colour, indent: int = 0, spare: int = 0, **style: object
    ) -> None:
        for line in _wrapped(text, (FILE_WIDTH - indent - spare) / (_LETTER * size)):
            self.y += 1.4 * size
            place = {"x": _MARGIN + indent, "y": round(self.y), "font_size": size}
            self.nodes.append(mark("text", colour, line, **place, **style))

    def name(self, key: Key) -> None:
        baseline, indent = round(self.y + 1.4 * 14), 16 * bool(key.colour)
        if key.colour:
            self.nodes.append(mark("circle", key.colour, cx=_MARGIN + 5, cy=baseline - 5, r=5))
        place = {"x": _MARGIN + FILE_WIDTH, "y": baseline, "text_anchor": "end"}
        self.nodes.append(mark("text", INK, key.figure, font_size=14, font_weight=700, **place))
        self.write(f"{key.symbol} {key.name}".lstrip(), 14, INK, indent, _FIGURE_ROOM)
        self.write(key.remark, 12, MUTED, indent)

    def draw(self, strip: Strip) -> None:
        if strip.key:
            self.name(strip.key)
        place = {"x": _MARGIN + strip.left, "y": round(self.y + 8), "height": strip.height}
        width = FILE_WIDTH - strip.left - strip.right
        self.nodes.append(element("svg", strip.marks, width=width, overflow="visible", **place))
        self.y += strip.height + 14


def _wrapped(text: str, letters: float) -> Iterator[str]:
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    yield from textwrap.wrap(text, int(letters * len(text) / (len(text) + wide)) if text else 1)


def _unthemed(node: Node | str) -> Node | str:
    """Drop what only a page needs, since drawing programs may not understand it."""
    if isinstance(node, str):
        return node
    kept = {
        k: v for k, v in node.attributes.items() if k not in ("style", "class", "vector-effect")
    }
    return Node(node.tag, kept, list(map(_unthemed, node.children)))
