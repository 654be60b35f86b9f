"""A report's content, apart from how it is shown."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ..archives.provenance import Provenance


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Plot:
    """Drawn only for a page, since matplotlib is slow to import."""

    description: str
    draw: Callable[[Any], None]  # Given matplotlib's axes.
    height: float = 3.4  # Inches.
    half: bool = False  # Of the page's width.
    said: bool = False  # Whether a terminal shows the description in its place.


@dataclass(frozen=True)
class Section:
    title: str
    about: str
    parts: Sequence[Table | Plot]


@dataclass(frozen=True)
class Document:
    kind: str
    title: str
    headline: Sequence[tuple[str, str, str]]  # A name, a figure and a remark.
    notes: Sequence[str]
    sections: Sequence[Section]
    provenance: Provenance


def number(value: float | None, style: str = ",") -> str:
    return "-" if value is None else format(value, style)
