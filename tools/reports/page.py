"""Writes a document as one HTML file that loads nothing and runs nothing."""

import base64
import io
import re
import warnings
from pathlib import Path

import matplotlib
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from matplotlib.figure import Figure

from .document import Document, Plot

WIDTH = 9.6  # Inches.
_INK, _MUTED, _RULE = "#16191f", "#5a6270", "#e3e2dd"
_STYLE = {
    "svg.fonttype": "none",  # The browser sets the text, so every script shows.
    "svg.hashsalt": "factionwatch",
    "text.parse_math": False,
    "text.color": _INK,
    "font.size": 9,
    "font.sans-serif": ["Inter", "Helvetica", "Arial", "DejaVu Sans"],
    "axes.edgecolor": _RULE,
    "axes.labelcolor": _MUTED,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": _RULE,
    "legend.frameon": False,
    "xtick.color": _RULE,
    "ytick.color": _RULE,
    "xtick.labelcolor": _MUTED,
    "ytick.labelcolor": _INK,
    "date.converter": "concise",
}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_page(path: Path | str, document: Document) -> None:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("page.html").render(document=document, picture=_picture)
    Path(path).write_text(page, encoding="utf-8")


def _picture(plot: Plot) -> str:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # pyright: ignore
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure((WIDTH / 2 if plot.half else WIDTH, plot.height), layout="constrained")
        plot.draw(figure.subplots())
        figure.savefig(svg := io.StringIO(), format="svg", metadata={"Date": None, "Creator": None})
    encoded = base64.b64encode(_NOT_XML.sub(" ", svg.getvalue()).encode()).decode()
    return f"data:image/svg+xml;base64,{encoded}"
