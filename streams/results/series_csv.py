"""The trend as a spreadsheet: a row for each time, an empty cell where there is no figure."""

import csv
import io

from .shares import Group, Series

_FIGURES = ("share", "low", "high")


def series_csv(series: Series, factions: list[str]) -> str:
    """Write the series as CSV. The unaligned parts come after all the factions' columns.

    The last column counts the coded accounts behind the figures, and is 0 for seeds alone.
    """
    # A faction's name never starts a cell, so it cannot run as a formula.
    columns = ["accounts", *(f"{figure}_{name}" for name in factions for figure in _FIGURES)]
    window = f"window_{series.window_hours:g}h"
    header = [f"{kind}_{column}" for kind in ("cumulative", window) for column in columns]
    header += [
        f"{kind}_unaligned_{figure}" for kind in ("cumulative", window) for figure in _FIGURES
    ]
    output = io.StringIO()
    csv.writer(output, quoting=csv.QUOTE_ALL).writerow(["time", *header, "coded_accounts"])
    csv.writer(output).writerows(
        [point.time, *_cells(point.cumulative, factions), *_cells(point.window, factions)]
        + [
            getattr(g.unaligned, figure)
            for g in (point.cumulative, point.window)
            for figure in _FIGURES
        ]
        + [series.basis.coded]
        for point in series.points
    )
    return output.getvalue()


def _cells(group: Group, factions: list[str]) -> list[float | None]:
    shares = [group.factions[name] for name in factions]
    return [
        group.accounts,
        *(getattr(share, figure) for share in shares for figure in _FIGURES),
    ]
