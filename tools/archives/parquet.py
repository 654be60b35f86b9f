"""Parquet, flat or with a platform's nested records."""

from collections.abc import Iterator
from typing import IO, Any

import msgspec
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from ...models.primitives.errors import InputError
from ...streams.ingest.events import Event, Skip
from ...streams.ingest.formats.decoder import Decoder
from ...streams.ingest.formats.fields import UnreadableError
from ...streams.ingest.formats.rows import Layout, Options
from .tables import read_row

_BATCH_ROWS = 5000


def parquet_batches(
    file: IO[bytes], name: str, options: Options
) -> Iterator[tuple[list[Event | Skip], float]]:
    """Yield batches, each with the part of the file that has been read."""
    try:
        parquet = ParquetFile(file, buffer_size=2**20, pre_buffer=False)
        read = _nested if any(_holds_objects(f.type) for f in parquet.schema_arrow) else _flat
        number = 0
        for items, rows in read(parquet, name, options):
            number += rows
            yield items, number / max(parquet.metadata.num_rows, 1)
    except UnreadableError as error:
        raise InputError(f"{name}: {error.args[1]}") from None
    except (pa.ArrowException, OSError, UnicodeDecodeError, OverflowError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{name}: a damaged Parquet file ({cause}). Copy it again.") from None


def _flat(parquet: ParquetFile, name: str, options: Options) -> Iterator[tuple[list, int]]:
    names = parquet.schema_arrow.names
    wanted = [names[place] for place in Layout(names, options, table=True).used]
    layout, number = Layout(names, options, table=True), 1
    for batch in parquet.iter_batches(_BATCH_ROWS, columns=wanted, use_threads=False):
        blank = [""] * len(batch)
        columns = [_cells(batch[column]) if column in wanted else blank for column in names]
        rows: Any = zip(*columns, blank, strict=True)
        yield [read_row(layout, row, name, n) for n, row in enumerate(rows, number)], len(batch)
        number += len(batch)


def _nested(parquet: ParquetFile, name: str, options: Options) -> Iterator[tuple[list, int]]:
    decoder, number = Decoder(options), 1
    for batch in parquet.iter_batches(_BATCH_ROWS, use_threads=False):
        records = [msgspec.json.encode(row, enc_hook=str) for row in batch.to_pylist()]
        yield decoder.decode(records, name, range(number, number + len(batch))), len(batch)
        number += len(batch)
    decoder.finish()


def _holds_objects(kind: pa.DataType) -> bool:
    listed = pa.types.is_list(kind) or pa.types.is_large_list(kind)
    return _holds_objects(kind.value_type) if listed else pa.types.is_struct(kind)


def _cells(column: pa.Array) -> list[str]:
    if pa.types.is_nested(column.type):
        return [",".join(map(str, cell or ())) for cell in column.to_pylist()]
    if pa.types.is_floating(column.type):  # An id must still show that it was a float.
        return ["" if cell is None else repr(cell) for cell in column.to_pylist()]
    return column.cast(pa.large_string()).fill_null("").to_pylist()
