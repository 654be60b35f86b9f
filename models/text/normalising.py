"""Unicode normalisation in time that is proportional to the text's length."""

import unicodedata
from itertools import groupby
from typing import Literal

import regex

_MANY = 32
# The two half-width sound marks are classed as letters, but decompose to combining marks.
_MANY_MARKS = regex.compile(rf"[\p{{M}}\uff9e\uff9f]{{{_MANY},}}")


def normalised(form: Literal["NFC", "NFKD"], text: str) -> str:
    """Return `unicodedata.normalize(form, text)`, for text that is decomposed or is about to be.

    Python orders a run of combining marks by insertion sort, which takes ten seconds for 100,000.
    So long runs are put in order first.
    """
    if len(text) >= _MANY:
        text = _MANY_MARKS.sub(_in_order, text)
    return unicodedata.normalize(form, text)


def _in_order(run: regex.Match[str]) -> str:
    marks = "".join([unicodedata.normalize("NFKD", mark) for mark in run[0]])
    # A mark of class zero is one that no other may cross.
    groups = groupby(marks, key=lambda mark: unicodedata.combining(mark) == 0)
    return "".join(["".join(sorted(group, key=unicodedata.combining)) for _, group in groups])
