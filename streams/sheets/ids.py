"""Reads an `account` cell, which a spreadsheet may have taken for a number or a date."""

import math
import re
from decimal import Decimal

from ...models.text.tokens import fold

# The ways in which people keep a spreadsheet from changing a cell.
_GUARDED = re.compile(r"""'?="(.*)"|'(.*)|id:(.*)""", re.DOTALL)
_SCIENTIFIC = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d+")
_GROUPED = re.compile(r"\d{1,3}(?:([,.' \xa0\u202f])\d{3})(?:\1\d{3})*(?:[.,]0{1,2})?")
_ZERO_DECIMALS = re.compile(r"[.,]0{1,2}$")
_CUT_TO_15_DIGITS = re.compile(r"\d{15}0{3,}")
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_LIKE_A_DATE = re.compile(rf"\d+[-/:. ][-/:. \d]+|\d*[-/ ]?(?:{_MONTHS})[a-z]*[-/ ]?\d*", re.I)


def typed_account(cell: str) -> str | None:
    """Return the id or @handle that a person typed, or None if its last digits are lost."""
    if guarded := _GUARDED.fullmatch(cell):
        return guarded[guarded.lastindex or 0].strip()
    if _GROUPED.fullmatch(cell) or _ZERO_DECIMALS.sub("", cell).isdecimal():
        cell = _digits(cell)
    return None if _SCIENTIFIC.fullmatch(cell) or _CUT_TO_15_DIGITS.fullmatch(cell) else cell


def could_show(cell: str, account: str) -> bool:
    """Tell whether a cell is this id, as it is or as a spreadsheet may have changed it."""
    typed = typed_account(cell)
    if _plain(account) in (_plain(cell), _plain(typed or "")) or not cell:
        return True
    if not account.isascii() or _LIKE_A_DATE.fullmatch(account):
        return True  # Another encoding, or a date's format, can leave nothing to compare.
    try:
        if typed is not None:
            return Decimal(typed) == Decimal(account)
        if _SCIENTIFIC.fullmatch(cell):
            shown = Decimal(cell.replace(",", "."))
            last_digit = max(int(shown.as_tuple().exponent), shown.adjusted() - 14)
            return abs(shown - Decimal(account)) < Decimal(10) ** last_digit
        return math.isclose(float(_digits(cell)), float(account), rel_tol=1e-14)
    except ArithmeticError, ValueError:
        return False


def _digits(cell: str) -> str:
    return re.sub(r"\D", "", _ZERO_DECIMALS.sub("", cell))


def _plain(text: str) -> str:
    return "".join(fold(text).replace("'", "").split())
