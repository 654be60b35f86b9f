"""Writes a section of a page for a terminal."""

from collections.abc import Iterator

from rich.console import RenderableType

from ...streams.pages.document import Chart, Facts, Note, Part, Section, Table
from ...streams.pages.glossary import GLOSSARY
from .grid import Grid, printable


def section_lines(section: Section) -> Iterator[RenderableType]:
    """Yield the section's heading, parts and terms, unless a terminal can show no part."""
    if parts := [line for part in section.parts for line in part_lines(part)]:
        yield ""
        yield printable(section.title, "bold")
        yield from (printable(text, "dim") for text in (section.kicker, section.about) if text)
        yield from parts
        yield from (printable(f"{term}: {GLOSSARY[term]}", "dim") for term in section.terms)


def part_lines(part: Part) -> Iterator[RenderableType]:
    """Yield what a terminal can show of one part."""
    match part:
        case Table():
            yield from [printable(part.title)] * bool(part.title)
            yield Grid(part.header, part.rows)
        case Facts():
            yield from (printable(f"{name}: {figure}") for name, figure in part.figures.items())
        case Note():
            text = f"{part.lead}. {part.text}" if part.lead else part.text
            yield printable(text, "" if part.tone == "plain" else "yellow")
        case Chart() if part.spoken:
            yield printable(part.spoken)
