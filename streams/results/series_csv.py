"""The trend as a spreadsheet: a row for each time, an empty cell where there is no figure."""

import csv
import io

from ...models.analysis.shapes import Separation
from .shares import Point, Series

_FIGURES = ("share", "low", "high")
_MEASURES = [(name, part) for name in ("language", "reposts") for part in ("value", "low", "high")]


def series_csv(series: Series, factions: list[str]) -> str:
    """Write the series as CSV: the factions' columns, then the unaligned, then polarization.

    The last column counts the coded accounts behind the figures, and is 0 for seeds alone.
    """
    # A faction's name never starts a cell, so it cannot run as a formula.
    columns = ["accounts", *(f"{figure}_{name}" for name in factions for figure in _FIGURES)]
    kinds = ("cumulative", window := f"window_{series.window_hours:g}h")
    header = [f"{kind}_{column}" for kind in kinds for column in columns]
    header += [f"{kind}_unaligned_{figure}" for kind in kinds for figure in _FIGURES]
    header += [f"{window}_polarization_{name}_{part}" for name, part in _MEASURES]
    output = io.StringIO()
    csv.writer(output, quoting=csv.QUOTE_ALL).writerow(["time", *header, "coded_accounts"])
    csv.writer(output).writerows(
        [point.time, *_cells(point, factions), series.basis.coded] for point in series.points
    )
    return output.getvalue()


def _cells(point: Point, factions: list[str]) -> list[float | None]:
    cells, groups = [], (point.cumulative, point.window)
    for group in groups:
        shares = [group.factions[name] for name in factions]
        cells += [group.accounts, *(getattr(share, part) for share in shares for part in _FIGURES)]
    cells += [getattr(group.unaligned, part) for group in groups for part in _FIGURES]
    apart = point.polarization or Separation()
    return cells + [getattr(getattr(apart, name), part) for name, part in _MEASURES]
