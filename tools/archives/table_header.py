"""Finds the header and the separator of a CSV or TSV file, which may open with other lines."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ...streams.ingest.formats.advice import is_name
from ...streams.ingest.formats.columns import find_columns
from ...streams.ingest.formats.fields import UnreadableError
from ...streams.ingest.formats.rows import Layout, Options

MAX_CELL = 2**20  # Characters. It bounds the search for a quote that is never closed.
_SEPARATORS = ",;\t|"


class Header(NamedTuple):
    """Holds one line of a table, read as the names of its columns."""

    line: int  # Counted from 0.
    separator: str
    names: list[str]


@contextmanager
def long_cells() -> Iterator[None]:
    """The limit belongs to the whole process, so a program that calls us gets its own back."""
    before = csv.field_size_limit(MAX_CELL)
    try:
        yield
    finally:
        csv.field_size_limit(before)


@long_cells()
def find_header(lines: list[str], options: Options) -> Header | None:
    """Return the first line that names the columns which posts need."""
    for header in _candidates(lines):
        try:
            Layout(header.names, options, table=True)
        except UnreadableError:
            continue
        return header
    return None


@long_cells()
def why_no_header(lines: list[str], options: Options) -> str:
    """Say what is wrong with the line that is most like a header."""
    rows = [names for *_, names in _candidates(lines)]
    names = max(rows, key=lambda names: _likeness(names, options), default=[])
    # A file with no header has a post in its place, which a message must not quote.
    first = next((row for row in rows if len(row) == len(names)), [])
    if _likeness(names, options)[0] < 2:
        names = first
    if not (find_columns(names, options.columns) or all(map(is_name, filter(None, names)))):
        return "no header was found. Add a first row that names the columns, such as author,text."
    try:
        Layout(names, options, table=True)
    except UnreadableError as error:
        return error.args[1]
    raise AssertionError("a header was overlooked")


def _candidates(lines: list[str]) -> Iterator[Header]:
    for number, line in enumerate(lines):
        if len(line) < MAX_CELL:
            for separator in sorted(_SEPARATORS, key=line.count, reverse=True):
                reader = csv.reader(
                    [line.replace("\n", "")], delimiter=separator, skipinitialspace=True
                )
                yield Header(number, separator, next(reader, []))


def _likeness(names: list[str], options: Options) -> tuple[int, int]:
    """How like a header a row is: its columns with a known name, then those with any name."""
    known = {places[0] for places in find_columns(names, options.columns).values()}
    return len(known), sum(map(is_name, names))
