"""Writes the report of one replay, which is the dashboard's page in a file."""

from pathlib import Path

from ...streams.pages.campaign_page import campaign_document
from ...streams.pages.view import View
from ...streams.results.shares import Series
from ...streams.results.summary import Summary
from ..archives.provenance import Provenance
from .page import write_page


def write_replay_report(
    path: Path | str, summary: Summary, series: Series, source: Provenance
) -> None:
    """Write a replay's figures as one self-contained HTML page."""
    write_page(path, "replay", campaign_document(View(summary, series)), source)
