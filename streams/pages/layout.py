"""Turns a section into the elements of a page, the same for the dashboard and the reports."""

import math
import re
from collections.abc import Callable

import msgspec

from .document import Chart, Facts, Key, Listing, Note, Section, Strip, Table
from .glossary import GLOSSARY
from .markup import Node, element

MOST_COLUMNS = 6  # Beside the rows' names. A wider table is split, so that it fits on paper.
_FIGURE = re.compile(r"([-+]?[\d.,]+%?)(?: (\([-\d. to]+\)))?")

Address = Callable[[str, Chart], str]  # Where to download a chart, given its file's name.


def section_node(section: Section, address: Address, *, pointing: bool = False) -> Node:
    """Lay out one section. With `pointing`, trends carry their figures at every time."""
    names, parts = (name for name, _ in section.charts()), []
    for part in section.parts:
        match part:
            case Chart():
                parts.append(_chart(part, name := next(names), address(name, part), pointing))
            case Table():
                parts.append(table_node(part))
            case Facts():
                pairs = part.figures.items()
                facts = (
                    element("div", element("dt", k), element("dd", _figure(v))) for k, v in pairs
                )
                parts.append(element("dl.facts", facts))
            case Listing():
                parts.append(element("div", element("h3", part.title), element("pre", part.text)))
            case Note():
                parts.append(note_node(part))
    terms = [element("div", element("dt", t), element("dd", GLOSSARY[t])) for t in section.terms]
    return element(
        "section.card",
        element(
            "hgroup",
            section.kicker and element("p.kicker", section.kicker),
            element("h2", section.title),
            section.about and element("p.about", section.about),
        ),
        element("div.parts", parts),
        terms and element("dl.terms.small", terms),
        id=section.name,
    )


def note_node(note: Note) -> Node:
    """Lay out a paragraph."""
    lead = note.lead and element("strong", f"{note.lead}. ")
    return element("p.note", lead, note.text, data_tone=note.tone)


def table_node(table: Table) -> Node:
    """Lay out a table, as several if it is wide. Each repeats the rows' names."""
    columns = len(table.header) - 1
    each = math.ceil(columns / math.ceil(columns / MOST_COLUMNS))
    pieces = [
        _piece(table, range(first, min(first + each, columns + 1)))
        for first in range(1, columns + 1, each)
    ]
    return element("div.tables", table.title and element("h3", table.title), pieces)


def _piece(table: Table, columns: range) -> Node:
    def cell(row: int, column: int) -> Node:
        text = table.rows[row][column]
        shade = f"--shade:{table.shades[row][column - 1]:.2f}" if table.shades else None
        name = element("span.column", table.header[column])  # Shown where rows are stacked.
        return element("td", name, _figure(text), style=shade)

    head = (element("th", table.header[column], scope="col") for column in (0, *columns))
    rows = (
        element("tr", element("th", row[0], scope="row"), (cell(at, column) for column in columns))
        for at, row in enumerate(table.rows)
    )
    kind = "table.wide" if len(columns) > 2 else "table"
    return element(kind, element("thead", element("tr", head)), element("tbody", rows))


def _figure(text: str) -> object:
    """A line may break between a number and its interval, and never inside either."""
    if not (figure := _FIGURE.fullmatch(text)):
        return text
    rest = figure[2] and [" ", element("span.whole.small", figure[2])]
    return element("span.whole", figure[1]), rest


def _chart(chart: Chart, name: str, address: str, pointing: bool) -> Node:
    downloads = [
        element(
            "a.button",
            "SVG",
            href=address,
            download=f"{name}.svg",
            aria_label=f"SVG of {chart.title}",
        ),
        element("button.png", "PNG", type="button", aria_label=f"PNG of {chart.title}"),
    ]
    strips = element("div.strips", map(_strip, chart.strips))
    if pointing and chart.readouts:
        strips.attributes |= {
            "data-readouts": msgspec.json.encode(chart.readouts).decode(),
            "tabindex": "0",
            "role": "application",
            "aria-label": f"{chart.title}. The arrow keys move through time, and Enter picks one.",
        }
    return element(
        f"figure.{chart.size}",
        element("figcaption", element("h3", chart.title), element("span.downloads", downloads)),
        element(
            "div.readout",
            chart.readouts and element("p.small.caption", chart.readouts[-1].caption),
            chart.legend and element("ul.legend", (element("li", _key(k)) for k in chart.legend)),
        ),
        strips,
        element("p.small", chart.about),
        id=name,
    )


def _strip(strip: Strip) -> Node:
    drawing = element("svg", strip.marks, height=strip.height, width="100%", aria_hidden="true")
    return element(
        "div.strip",
        strip.key and element("p.key", _key(strip.key)),
        element("div.drawing", drawing, style=f"margin:0 {strip.right}px 0 {strip.left}px"),
        strip.key and strip.key.remark and element("p.small", strip.key.remark),
    )


def _key(key: Key) -> object:
    swatch = key.colour and element("span.swatch", style=key.colour.attributes["style"])
    symbol = key.symbol and element("span.symbol", f"{key.symbol}\u00a0")
    figure = element("b.figure", key.figure) if key.figure else None
    return [element("span.name", swatch, symbol, key.name, " "), figure]
