"""The tables that a result gives, and their ways into other libraries."""

from collections.abc import Callable, Iterator
from html import escape
from importlib import import_module
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ...models.primitives.errors import FactionwatchError
from ...models.primitives.strings import Strings
from ...streams.results.export_columns import MISSING, Column, Columns
from .errors import product_errors
from .table_csv import write_columns

_SHOWN_ROWS = 10
_BATCH_ROWS = 10_000


class MissingLibraryError(FactionwatchError, ImportError):
    """A table was asked for in the form of a library that is not installed."""


class Table:
    """Rows under named columns. Iterate it for dicts, or convert it to a data frame."""

    def __init__(self, columns: Columns, check_output: Callable[[Path], None]) -> None:
        self._columns = columns
        self._check_output = check_output

    @property
    def columns(self) -> list[str]:
        """The names of the columns, in order."""
        return list(self._columns)

    def __len__(self) -> int:
        return next(iter(self._columns.values())).size

    def __getitem__(self, name: str) -> list[Any]:
        return self._columns[name].cells()

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for start in range(0, len(self), _BATCH_ROWS):
            part = slice(start, start + _BATCH_ROWS)
            cells = (column.take(part).cells() for column in self._columns.values())
            for row in zip(*cells, strict=True):
                yield dict(zip(self._columns, row, strict=True))

    def to_arrow(self) -> Any:
        """Return a `pyarrow.Table`. Ids are text, times are in UTC, and what is missing is null."""
        arrow = _library("pyarrow")
        return arrow.table({name: _arrow(arrow, column) for name, column in self._columns.items()})

    def to_pandas(self) -> Any:
        """Return a `pandas.DataFrame`."""
        _library("pandas")
        return self.to_arrow().to_pandas()

    def to_polars(self) -> Any:
        """Return a `polars.DataFrame`."""
        return _library("polars").from_arrow(self.to_arrow())

    @product_errors()
    def to_csv(self, path: str | PathLike[str]) -> None:
        """Write the table as CSV, in which no cell can run as a spreadsheet's formula."""
        self._check_output(Path(path))
        write_columns(Path(path), self._columns)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.to_arrow().__arrow_c_stream__(requested_schema)

    def __repr__(self) -> str:
        return f"<Table of {len(self):,} rows: {', '.join(self._columns)}>"

    def _repr_html_(self) -> str:
        rows = [row.values() for row in islice(self, _SHOWN_ROWS)]
        return html_table(self.columns, rows) + f"<p>{len(rows)} of {len(self):,} rows</p>"


def html_table(header: Any, rows: Any) -> str:
    """Write a table for a notebook, in which every cell is only text."""

    def line(tag: str, cells: Any) -> str:
        texts = ("" if cell is None else escape(str(cell)) for cell in cells)
        return f"<tr>{''.join(f'<{tag}>{text}</{tag}>' for text in texts)}</tr>"

    body = "".join(line("td", row) for row in rows)
    # The classes keep Jupyter from typesetting what lies between two dollar signs.
    opening = '<table class="tex2jax_ignore mathjax_ignore">'
    return f"{opening}<thead>{line('th', header)}</thead><tbody>{body}</tbody></table>"


def _library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise MissingLibraryError(
            f"This needs {name}. Install it with `pip install {name}`, or use the table as it "
            "is: list(table) gives dicts, and table.to_csv(path) writes a file."
        ) from None


def _arrow(arrow: Any, column: Column) -> Any:
    values, codes = column
    if isinstance(values, Strings) or values.dtype.kind in "OT":
        array = arrow.array(values.tolist(), arrow.large_string())
    elif values.dtype.kind == "M":
        array = arrow.array(values, mask=np.isnat(values)).cast(arrow.timestamp("us", "UTC"))
    else:
        array = arrow.array(values, mask=values != values)
    return array if codes is None else array.take(arrow.array(codes, mask=codes == MISSING))
