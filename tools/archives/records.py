"""Reads Python dicts as the JSON records that they would be saved as."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import count, islice
from typing import Any

import msgspec
import numpy as np

from ...models.primitives.errors import InputError
from ...streams.ingest.events import Event, Skip
from ...streams.ingest.formats.decoder import Decoder
from ...streams.ingest.formats.fields import UnreadableError
from ...streams.ingest.formats.rows import Options

BATCH_ROWS = 5000


def dict_batches(
    records: Iterable[Any], name: str, options: Options
) -> Iterator[list[Event | Skip]]:
    """Yield batches of events. A skip's place counts the records from 1."""
    decoder, records = Decoder(options), iter(records)
    for number in count(1, BATCH_ROWS):
        if not (lines := list(map(_as_json, islice(records, BATCH_ROWS)))):
            break
        yield decoder.decode(lines, name, count(number))
    try:
        decoder.finish()
    except UnreadableError as error:
        raise InputError(f"{name}: {error.args[1]}") from None


def plain_value(value: Any) -> Any:
    """Turn a value that JSON lacks, such as numpy's or pandas', into one that it has."""
    pandas = sys.modules.get("pandas")
    if pandas and (value is pandas.NA or value is pandas.NaT):
        return None
    if isinstance(value, np.datetime64):
        return None if np.isnat(value) else str(value)
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return dict(value) if isinstance(value, Mapping) else str(value)


_encode = msgspec.json.Encoder(enc_hook=plain_value).encode


def _as_json(record: Any) -> bytes:
    if type(record) is dict and bytes in map(type, record.values()):  # They would become base64.
        record = {k: plain_value(v) if type(v) is bytes else v for k, v in record.items()}
    try:
        return _encode(record)
    except UnicodeEncodeError, TypeError:  # Half an emoji, or a key that is not text.
        return json.dumps(record, default=plain_value, skipkeys=True).encode()
    except RecursionError:
        return b"[" * 10_000  # So that the decoder reports it as it would in a file.
