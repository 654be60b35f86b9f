"""Keeps a spreadsheet from running the cells of a CSV file as formulas."""

import re

_SIGNS = "=+@＝＋－＠-"
_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?")
# Where lists are separated by semicolons or tabs, a spreadsheet starts a new cell at each.
_FORMULA = re.compile(rf"""^(?=[\t\r\n]|[\s"]*+[{_SIGNS}])|(?<=[;\t\r\n])(?=[ "]*+[{_SIGNS}])""")


def inert(cell: object) -> object:
    """Return the cell, with an apostrophe wherever a formula could begin."""
    if not isinstance(cell, str) or cell.isalnum() or _NUMBER.fullmatch(cell):
        return cell
    return _FORMULA.sub("'", cell)
