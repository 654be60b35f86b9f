"""Keeps a spreadsheet from running the cells of a CSV file as formulas."""

import re

import numpy as np
from numpy.typing import NDArray

from ...models.primitives.strings import Strings

_SIGNS = "=+@＝＋－＠-"
_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?")
# Where lists are separated by semicolons or tabs, a spreadsheet starts a new cell at each.
_FORMULA = re.compile(rf"""^(?=[\t\r\n]|[\s"]*+[{_SIGNS}])|(?<=[;\t\r\n])(?=[ "]*+[{_SIGNS}])""")
# By a cell's first byte. Other scripts' spaces and signs begin with one of the high ones.
_MAY_OPEN = np.array(
    [n > 127 or bool(_FORMULA.match(f"{n:c}a") or f"{n:c}".isspace()) for n in range(256)]
)


def may_run(cells: Strings) -> NDArray[np.bool_]:
    """Tell which cells `inert` might change, or have a quotation mark."""
    return _MAY_OPEN.take(cells.first_bytes()) | cells.containing(b'";\t\r\n')


def inert(cell: object) -> object:
    """Return the cell, with an apostrophe wherever a formula could begin."""
    if not isinstance(cell, str) or cell.isalnum() or _NUMBER.fullmatch(cell):
        return cell
    return _FORMULA.sub("'", cell)
