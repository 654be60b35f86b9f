"""Reads a table whose cells are already apart, as those of Parquet and data frames are."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from ...streams.ingest.events import Event, Skip
from ...streams.ingest.formats.rows import Layout, Options
from .blocks import Maker
from .tables import read_row


class FlatRows:
    """Reads blocks that hold their first row's number, and the columns that the layout uses."""

    within_record, unread_lines = False, 0

    def __init__(self, names: Sequence[str], name: str, options: Options) -> None:
        self.layout = Layout(names, options, table=True)
        self._names, self._name = list(names), name

    def read(self, block: tuple[int, list[list[str]]]) -> list[Event | Skip]:
        """Return an event or a skip for each row."""
        (first, part), layout = block, self.layout
        blank, used = [""] * len(part[0]), dict(zip(layout.used, part, strict=True))
        rows: Any = zip(*(used.get(n, blank) for n in range(len(self._names) + 1)), strict=True)
        return [read_row(layout, row, self._name, n) for n, row in enumerate(rows, first)]

    def twin(self) -> Maker:
        """Return what makes a reader of the same columns."""
        return partial(FlatRows, self._names, self._name)
