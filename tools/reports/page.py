"""Writes a document as one HTML file that loads nothing."""

import base64
import hashlib
from pathlib import Path
from urllib.parse import quote

from ...streams.pages.charts.svg_file import svg_file
from ...streams.pages.document import Chart, Document, Listing, Part, Section, Table
from ...streams.pages.formats import number
from ...streams.pages.layout import section_node
from ...streams.pages.markup import element, serialised
from ..archives.provenance import Provenance

# By its path, since importing the web package would load a server that no report needs.
_STATIC = Path(__file__).parents[2] / "streams" / "web" / "static"
_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
{title}
<style>{style}</style>
<script type="module">{script}</script>
</head>
{body}
</html>
"""


def write_page(path: Path | str, command: str, document: Document, source: Provenance) -> None:
    """Write a command's report. Its one script saves charts as PNG, and no other may run."""

    def address(name: str, chart: Chart) -> str:
        return "data:image/svg+xml," + quote(svg_file(chart, document), safe=" =/:,")

    style = "".join((_STATIC / name).read_text("utf-8") for name in ("base.css", "page.css"))
    script = (_STATIC / "png.js").read_text("utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    sections = [s for s in (*document.sections, _to_repeat(source)) if s.parts]
    heading = element("p.brand", f"factionwatch {command}"), element("h1", document.title)
    body = element(
        "body.report",
        element("header", element("div", heading)),
        element("main", (section_node(section, address) for section in sections)),
    )
    page = _PAGE.format(
        policy="default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
        f"script-src 'sha256-{digest}'",
        title=serialised(element("title", f"{document.title} · factionwatch {command}")),
        style=style,
        script=script,
        body=serialised(body),
    )
    Path(path).write_text(page, encoding="utf-8")


def _to_repeat(source: Provenance) -> Section:
    rows = [[i.name, number(i.bytes), i.sha256 or "none: not a file"] for i in source.inputs]
    parts: list[Part] = [Listing("The command", source.command)]
    parts.append(Table(["Input", "Bytes", "SHA-256"], rows))
    if source.campaign:
        parts.append(Listing("The campaign file", source.campaign))
    about = f"Made by factionwatch {source.version}. This page holds aggregates only."
    return Section("repeat", "To repeat this", about, parts)
