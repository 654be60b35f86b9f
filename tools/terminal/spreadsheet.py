"""Writes CSV that a spreadsheet cannot run as formulas."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

_SIGNS = "=+@＝＋－＠-"
_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?")
# Where lists are separated by semicolons or tabs, a spreadsheet starts a new cell at each.
_FORMULA = re.compile(rf"""^(?=[\t\r\n]|[\s"]*+[{_SIGNS}])|(?<=[;\t\r\n])(?=[ "]*+[{_SIGNS}])""")


def write_csv(path: Path | str, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write a header and rows, with every cell made inert."""
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_inert, header))
        writer.writerows(map(_inert, row) for row in rows)


def _inert(cell: object) -> object:
    if not isinstance(cell, str) or cell.isalnum() or _NUMBER.fullmatch(cell):
        return cell
    return _FORMULA.sub("'", cell)
