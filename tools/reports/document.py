"""A report's content, apart from how it is shown."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import msgspec
from rich.console import Console

from ..evaluation.provenance import Provenance
from ..table import grid, printable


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


def publish(document: Document, figures: msgspec.Struct | None, page: Path | None) -> None:
    """Print `figures` as JSON if they are given, and otherwise the tables."""
    if page:
        from .page import write_page

        write_page(page, document)
    if figures is None:
        _print_tables(document)
    else:
        click.echo(msgspec.json.encode(figures))
        for note in document.notes:
            Console(stderr=True, soft_wrap=True).print(printable(note))


def _print_tables(document: Document) -> None:
    console = Console()
    if not console.is_terminal:
        console.width = 160
    console.print(printable(document.title, "bold"))
    for name, figure, remark in document.headline:
        console.print(printable(f"{name}: {figure} ({remark})"))
    for section in document.sections:
        shown = [
            grid(part.header, part.rows) if isinstance(part, Table) else printable(part.description)
            for part in section.parts
            if isinstance(part, Table) or part.said
        ]
        if shown:
            heading = printable(section.title, "bold"), printable(section.about, "dim")
            console.print("", *heading, *shown, sep="\n")
    for note in document.notes:
        console.print(printable(note, "yellow"))


def number(value: float | None, style: str = ",") -> str:
    return "-" if value is None else format(value, style)
