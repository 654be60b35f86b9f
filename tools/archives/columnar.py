"""Reads typed columns, from Parquet or a data frame, through the same layouts as CSV and JSON."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa

from ...models.primitives.errors import InputError
from ...streams.ingest.events import Event, Skip
from ...streams.ingest.formats.fields import UnreadableError
from ...streams.ingest.formats.rows import Options
from .blocks import read_blocks
from .flat_rows import FlatRows
from .preparers import Preparers
from .records import dict_batches

_EXACT_FLOAT32 = 2**24  # Above it, a whole number has lost digits.


def arrow_batches(
    schema: pa.Schema,
    read: Callable[[list[str] | None], Iterable[pa.RecordBatch]],
    name: str,
    options: Options,
    preparers: Preparers | None,
) -> Iterator[list[Event | Skip]]:
    """Yield batches of events. `read` gives at least the columns named, or all for None."""
    names = schema.names
    if any(_holds_objects(field.type) for field in schema):
        return nested_batches((row for b in read(None) for row in b.to_pylist()), name, options)

    def columns(places: list[int]) -> Iterator[list[list[str]]]:
        wanted = [names[place] for place in places]
        for batch in read(wanted):
            yield [cells_of(batch.column(batch.schema.names.index(key))) for key in wanted]

    return flat_batches(names, columns, name, options, preparers)


def nested_batches(
    rows: Iterable[dict[str, Any]], name: str, options: Options
) -> Iterator[list[Event | Skip]]:
    """Yield the events of a table whose rows are a platform's records."""
    # A table fills in the keys that a record lacked, and formats are told apart by their keys.
    records = ({key: cell for key, cell in row.items() if cell is not None} for row in rows)
    return dict_batches(records, name, options)


def flat_batches(
    names: Sequence[str],
    read: Callable[[list[int]], Iterable[list[list[str]]]],
    name: str,
    options: Options,
    preparers: Preparers | None,
) -> Iterator[list[Event | Skip]]:
    """Yield a flat table's events. `read` gives the columns at these places as text, in parts."""
    try:
        reader = FlatRows(names, name, options)
    except UnreadableError as error:
        raise InputError(f"{name}: {error.args[1]}") from None

    def blocks(number: int = 1) -> Iterator[tuple[int, list[list[str]]]]:
        for part in read(reader.layout.used):
            yield number, part
            number += len(part[0])

    yield from read_blocks(blocks(), reader, options, preparers)


def cells_of(column: pa.Array) -> list[str]:
    """Spell a column's values as a CSV file would. A whole number never passes through a float."""
    kind = column.type
    if pa.types.is_dictionary(kind):
        column = pa.array(cells_of(column.dictionary), pa.large_string()).take(column.indices)
    elif pa.types.is_nested(kind):
        return [",".join(map(str, cell or ())) for cell in column.to_pylist()]
    elif pa.types.is_floating(kind):
        exact = float("inf") if pa.types.is_float64(kind) else _EXACT_FLOAT32
        return [float_cell(cell, exact) for cell in column.cast(pa.float64()).to_pylist()]
    elif pa.types.is_timestamp(kind):  # Dropping the zone leaves UTC.
        column = column.cast(pa.timestamp(kind.unit))
    elif pa.types.is_time(kind):  # With more digits it would not be joined to its date.
        column = column.cast(pa.time32("ms"), safe=False)
    return column.cast(pa.large_string()).fill_null("").to_pylist()


def float_cell(value: float | None, exact_below: float = float("inf")) -> str:
    """Spell a float so that an id still shows that it may have been rounded."""
    if value is None or value != value:
        return ""
    return repr(value) if value < exact_below else f"{value:.9e}"


def _holds_objects(kind: pa.DataType) -> bool:
    listed = pa.types.is_list(kind) or pa.types.is_large_list(kind)
    return _holds_objects(kind.value_type) if listed else pa.types.is_struct(kind)
