"""Shows a report in the terminal, as JSON or as a page."""

from pathlib import Path

import click
import msgspec
from rich.console import Console

from ..terminal.table import grid, printable
from .document import Document, Table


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
