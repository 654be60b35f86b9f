"""The files that a reader can take from the dashboard."""

from collections.abc import Mapping

from aiohttp import web
from msgspec.structs import replace

from ..pages.campaign_page import campaign_document
from ..pages.charts.svg_file import svg_file
from ..pages.view import PERIODS, Choices, View, points_in
from ..results.monitor import Monitor
from ..results.series_csv import series_csv


def spreadsheet(monitor: Monitor, query: Mapping[str, str]) -> web.Response:
    """Give the shares over time as CSV: all of them, unless a period is named."""
    if (period := query.get("period", "all")) not in PERIODS:
        raise web.HTTPBadRequest(text=f"The period must be one of {', '.join(PERIODS)}.")
    series = monitor.series()
    chosen = replace(series, points=points_in(series, period))
    text = series_csv(chosen, list(monitor.summary().factions))
    # Excel reads a file as UTF-8 only after a byte order mark.
    return _file("trend.csv", "text/csv", text.encode("utf-8" if text.isascii() else "utf-8-sig"))


def chart(monitor: Monitor, name: str, query: Mapping[str, str]) -> web.Response:
    """Give one of the page's charts as SVG."""
    document = campaign_document(View(monitor.summary(), monitor.series(), Choices.of(query)))
    charts = dict(pair for section in document.sections for pair in section.charts())
    if name not in charts:
        raise web.HTTPNotFound(text=f"The charts now are: {', '.join(charts) or 'none'}.")
    return _file(f"{name}.svg", "image/svg+xml", svg_file(charts[name], document).encode())


def _file(name: str, kind: str, body: bytes) -> web.Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return web.Response(body=body, content_type=kind, charset="utf-8", headers=headers)
