"""Writes a sheet: whole or not at all, for its owner alone, and with no cell that can run."""

import csv
import os
import tempfile
from pathlib import Path

from ...models.primitives.errors import InputError
from ...streams.sheets.grid import Grid, read_grid
from ..terminal.spreadsheet import inert


def open_to_change(path: Path) -> Grid:
    """Read a sheet that will be written back, which would ruin text that could not be read."""
    grid = read_grid(path)
    if not grid.is_unicode:
        raise InputError(f"{path} is not UTF-8 text. Save the sheet as CSV UTF-8.")
    return grid


def write_grid(path: Path, grid: Grid) -> None:
    """Replace the file with these cells. A crash leaves either the old sheet or the new."""
    path = path.resolve()
    # A temporary file has mode 0600. Excel reads UTF-8 only after a byte order mark.
    descriptor, name = tempfile.mkstemp(prefix=f".{path.name[:100]}.", dir=path.parent)
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8-sig", newline="") as file:
            rows = [*grid.titles, grid.header, *grid.rows]
            csv.writer(file, delimiter=grid.separator).writerows(map(inert, row) for row in rows)
            file.flush()
            os.fsync(descriptor)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
