"""Writes a table as CSV. Each distinct value is spelled once, as a row at a time is slow."""

import re
from pathlib import Path

import numpy as np

from ...streams.results.export_columns import Column, Columns
from ..terminal.spreadsheet import _inert

_BATCH_ROWS = 20_000
# Cells are searched together, joined by NUL. Without one of these, none could run as a formula.
_BREAKS = '";\t\r\n'
_OPENING_SIGN = re.compile(r"\0\s*+[-=+@＝＋－＠]")


def write_columns(path: Path, columns: Columns) -> None:
    """Write the columns as Python's `csv` module would, with no cell that runs as a formula."""
    spelled = list(map(_dictionary_spelled, columns.values()))
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(_texts(list(columns))) + "\r\n")
        for start in range(0, spelled[0].size, _BATCH_ROWS):
            parts = (column.take(slice(start, start + _BATCH_ROWS)) for column in spelled)
            cells = [_spelled(v) if codes is None else v[codes].tolist() for v, codes in parts]
            file.write("\r\n".join(map(",".join, zip(*cells, strict=True))) + "\r\n")


def _dictionary_spelled(column: Column) -> Column:
    if column.codes is None:
        return column
    return Column(np.array([*_spelled(column.values), ""], object), column.codes)


def _spelled(values: np.ndarray) -> list[str]:
    if values.dtype.kind in "OT":
        return _texts(values.tolist())
    distinct, codes = np.unique(values, return_inverse=True)
    if values.dtype.kind == "M":
        texts = np.datetime_as_string(distinct, timezone="UTC").astype(object)
    else:
        texts = np.array(list(map(str, distinct.tolist())), object)
    texts[distinct != distinct] = ""
    return texts[codes].tolist()


def _texts(cells: list[str]) -> list[str]:
    joined = "\0".join(["", *cells])
    if any(mark in joined for mark in _BREAKS) or _OPENING_SIGN.search(joined):
        return [_quoted(str(_inert(cell))) for cell in cells]
    return list(map(_quoted, cells)) if "," in joined else cells


def _quoted(cell: str) -> str:
    if "," in cell or '"' in cell or "\n" in cell or "\r" in cell:
        return '"' + cell.replace('"', '""') + '"'
    return cell
