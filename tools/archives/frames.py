"""Reads posts that are in memory: data frames, Arrow tables and dicts.

pandas and Polars are never imported here. Whoever has one of their frames has done that.
"""

import sys
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from ...models.primitives.errors import InputError
from ...streams.ingest.events import Event, Skip
from ...streams.ingest.formats.columns import find_columns
from ...streams.ingest.formats.rows import Options
from .columnar import arrow_batches, cells_of, flat_batches, float_cell, nested_batches
from .preparers import Preparers
from .records import BATCH_ROWS, dict_batches, plain_value

_EXACT_FLOAT = 2**53  # From here on, a whole number may have lost digits.

Batches = Iterator[list[Event | Skip]]


def memory_batches(data: Any, name: str, options: Options, preparers: Preparers | None) -> Batches:
    """Yield the events of a pandas frame, of anything that exports Arrow, or of dicts."""
    pandas = sys.modules.get("pandas")
    try:
        if pandas and isinstance(data, pandas.DataFrame):
            yield from _pandas(data, name, options, preparers)
        elif hasattr(data, "__arrow_c_stream__"):
            stream = pa.RecordBatchReader.from_stream(data)
            parts = (b.slice(at, BATCH_ROWS) for b in stream for at in range(0, len(b), BATCH_ROWS))
            yield from arrow_batches(stream.schema, lambda _: parts, name, options, preparers)
        else:
            yield from dict_batches(data, name, options)
    except pa.ArrowException as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"{name}: cannot be read as a table of posts ({cause}). Give a whole frame, with "
            "text, numbers or times in its columns."
        ) from None


def _pandas(frame: Any, name: str, options: Options, preparers: Preparers | None) -> Batches:
    """Column by column, since Arrow refuses a whole frame for one column of mixed objects."""
    names = [_column_name(label) for label in frame.columns]
    columns = [frame.iloc[:, place] for place in range(len(names))]
    for level, label in enumerate(frame.index.names):
        values = frame.index.get_level_values(level).to_series()
        if label is None and values.dtype.kind == "M" and "time" not in find_columns(names, {}):
            label = "time"
        if label is not None and str(label) not in names:
            names.append(str(label))
            columns.append(values)
    parts = [slice(start, start + BATCH_ROWS) for start in range(0, len(frame), BATCH_ROWS)]
    if _holds_records(names, columns):
        records = (
            _record(names, row)
            for part in parts
            for row in zip(*(_values(column.iloc[part]) for column in columns), strict=True)
        )
        return nested_batches(records, name, options)

    def read(places: list[int]) -> Iterator[list[list[str]]]:
        return ([_cells(columns[place].iloc[part]) for place in places] for part in parts)

    return flat_batches(names, read, name, options, preparers)


def _column_name(label: Any) -> str:
    return ".".join(filter(None, map(str, label))) if isinstance(label, tuple) else str(label)


def _holds_records(names: list[str], columns: list[Any]) -> bool:
    """Tell whether the rows were JSON records: nested still, or flattened by json_normalize."""
    dotted = any("." in name for name in names)
    # CSV files have dotted names too, but they hold no lists, and their text has a usual name.
    return (dotted and "text" not in find_columns(names, {})) or any(
        isinstance(value, Mapping)
        or (_is_list(value) and (dotted or isinstance(next(iter(value), None), Mapping)))
        for column in columns
        if column.dtype.kind in "OV" and column.dtype.name not in ("str", "string", "category")
        for value in column
        if type(value) is not str
    )


def _record(names: list[str], row: tuple) -> dict[str, Any]:
    """Undo what pandas did to a record: dots for its nesting, and floats for its whole numbers."""
    record: dict[str, Any] = {}
    for name, value in zip(names, row, strict=True):
        if value is None:
            continue
        if type(value) is float and value.is_integer() and abs(value) < _EXACT_FLOAT:
            value = int(value)
        inner = record
        while "." in name:
            outer, rest = name.split(".", 1)
            if outer in inner and type(inner[outer]) is not _Level:
                break
            inner, name = inner.setdefault(outer, _Level()), rest
        inner[name] = value
    return record


class _Level(dict):
    """A level of nesting that was made here. The caller's own dicts are never changed."""


def _values(column: Any) -> list[Any]:
    """Python values, with None for gaps. pandas' own conversions put ids through floats."""
    if hasattr(column.dtype, "pyarrow_dtype"):
        return pa.array(column).to_pylist()
    if column.dtype.name == "category":
        return np.array([*column.cat.categories, None], object)[column.cat.codes].tolist()
    return column.astype(object).where(column.notna(), None).tolist()


def _cells(column: Any) -> list[str]:
    if column.dtype.kind in "iufM":
        return cells_of(pa.array(column, from_pandas=True))
    cells = [value if type(value) is str else _cell(value) for value in _values(column)]
    try:
        "".join(cells).encode()
    except UnicodeEncodeError:  # Half an emoji, which JSON files can hold too.
        return [
            cell.encode("utf-16", "surrogatepass").decode("utf-16", "replace") for cell in cells
        ]
    return cells


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return float_cell(float(value))
    return ",".join(map(str, value)) if _is_list(value) else str(plain_value(value))


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | np.ndarray)
