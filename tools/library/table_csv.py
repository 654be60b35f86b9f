"""Writes a table as CSV. Each distinct value is spelled once, and NumPy copies the bytes."""

from functools import cache
from pathlib import Path

import numpy as np

from ...models.primitives.cores import in_threads
from ...models.primitives.strings import Strings
from ...streams.results.export_columns import Columns
from ..terminal.spreadsheet import inert, may_run

_BATCH_ROWS = 20_000
_HELD_BATCHES = 16  # Spelled in threads before any is written.
_QUOTES = Strings.of(["", '"'])


def write_columns(path: Path, columns: Columns) -> None:
    """Write the columns as Python's `csv` module would, with no cell that runs as a formula."""
    dictionaries = {
        name: _safe(Strings.join([_written(column.values), Strings.of([""])]))
        for name, column in columns.items()
        if column.codes is not None
    }

    def lines(start: int) -> memoryview:
        cells = []
        for name, column in columns.items():
            values, codes = column.take(slice(start, start + _BATCH_ROWS))
            cells.append(
                _spelled(values) if codes is None else [p[codes] for p in dictionaries[name]]
            )
        return _lines(cells).data

    starts = range(0, next(iter(columns.values())).size, _BATCH_ROWS)
    with path.open("wb") as file:
        file.write(_lines([_safe(Strings.of([name])) for name in columns]).data)
        for first in range(0, len(starts), _HELD_BATCHES):
            file.writelines(in_threads(lines, starts[first : first + _HELD_BATCHES]))


def _lines(columns: list[list[Strings]]) -> np.ndarray:
    """Join the columns, each of which may come in several pieces."""
    sizes = np.sum([p.sizes for pieces in columns for p in pieces], 0, np.intp) + len(columns) + 1
    places, lines = np.cumsum(sizes) - sizes, np.full(sizes.sum(), ord(","), np.uint8)
    for pieces in columns:
        for piece in pieces:
            piece.copy_to(lines, places)
            places += piece.sizes
        places += 1
    lines[places - 1], lines[places] = b"\r\n"
    return lines


def _spelled(values: np.ndarray | Strings) -> list[Strings]:
    if isinstance(values, Strings) or values.dtype.kind in "OT":
        return _safe(_written(values))
    if values.dtype.kind == "M":
        # Nearly every time is distinct, but few of their hours are.
        hours = values.astype("datetime64[h]")
        seconds = np.where(np.isnat(values), -1, (values - hours).view(np.int64))
        return [_distinctly(hours), _within_hour()[seconds]]
    return [_distinctly(values)]


def _distinctly(values: np.ndarray) -> Strings:
    distinct, codes = np.unique(values, return_inverse=True)
    return _written(distinct)[codes]


def _written(values: np.ndarray | Strings) -> Strings:
    if isinstance(values, Strings):
        return values
    if values.dtype.kind in "OT":
        return Strings.of(values.tolist())
    cells = values.astype(str) if values.dtype.kind == "M" else values
    texts = np.array(list(map(str, cells.tolist())), object)
    texts[values != values] = ""
    return Strings.of(texts.tolist())


@cache
def _within_hour() -> Strings:
    return Strings.of([*(f":{second // 60:02}:{second % 60:02}Z" for second in range(3600)), ""])


def _safe(cells: Strings) -> list[Strings]:
    """Make the cells inert, and quote them, in pieces. Only a few need a look from Python."""
    if len(odd := np.flatnonzero(may_run(cells))):
        texts = [str(inert(text)).replace('"', '""') for text in cells[odd].tolist()]
        cells = cells.replaced(odd, Strings.of(texts))
    if not (quoted := cells.containing(b',"\n\r')).any():
        return [cells]
    return [quotes := _QUOTES[quoted.view(np.uint8)], cells, quotes]
