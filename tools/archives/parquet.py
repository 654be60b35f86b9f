"""Reads Parquet, flat or with a platform's nested records."""

from collections.abc import Iterator
from typing import IO

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from ...models.primitives.errors import InputError
from ...streams.ingest.events import Event, Skip
from ...streams.ingest.formats.rows import Options
from .columnar import arrow_batches
from .preparers import Preparers
from .records import BATCH_ROWS


def parquet_batches(
    file: IO[bytes], name: str, options: Options, preparers: Preparers | None
) -> Iterator[tuple[list[Event | Skip], float]]:
    """Yield batches of events, each with the part of the file that has been read."""
    done = 0

    def read(columns: list[str] | None) -> Iterator[pa.RecordBatch]:
        nonlocal done
        for batch in parquet.iter_batches(BATCH_ROWS, columns=columns, use_threads=False):
            done += len(batch)
            yield batch

    try:
        parquet = ParquetFile(file, buffer_size=2**20, pre_buffer=False)
        for items in arrow_batches(parquet.schema_arrow, read, name, options, preparers):
            yield items, done / max(parquet.metadata.num_rows, 1)
    except (pa.ArrowException, OSError, UnicodeDecodeError, OverflowError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{name}: a damaged Parquet file ({cause}). Copy it again.") from None
