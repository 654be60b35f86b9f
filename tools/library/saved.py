"""A result as a file: a header, the figures and model, and the tables of people if asked for.

Both parts go through the codec, so each is versioned and has a checksum. The tables come last,
so that the rest opens in the same time whatever the archive's size.
"""

import os
import secrets
import struct
from pathlib import Path

import numpy as np
from msgspec import Struct

from ...models.campaign.schema import Campaign
from ...models.primitives import codec
from ...models.primitives.errors import InputError
from ...models.primitives.strings import Strings
from ...streams.results.export_columns import TEXT, Column, Columns
from ..archives.provenance import Provenance
from ..archives.sources import SAVED_RESULT

_HEADER = struct.Struct("<8sQQ")  # The magic, and the size of each part.


class Figures(Struct):
    """What every result holds. None of it is about one person."""

    campaign: Campaign
    summary: bytes  # As JSON, which names its own schema.
    series: bytes
    fingerprint: int  # Of the campaign, as the release that trained the model saw it.
    learned: bytes | None  # Decoded only to classify, since a later release may not know how.
    coding: bytes | None = None  # What sheets added to the model. It too is decoded only then.


class _FirstPart(Struct):
    figures: Figures
    provenance: Provenance


class _StoredColumn(Struct):
    texts: list[str] | None
    numbers: np.ndarray | None
    codes: np.ndarray | None


def is_saved_result(path: str | Path) -> bool:
    """Tell a saved result from an archive, by its first bytes. A pipe is never one."""
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        return file.read(len(SAVED_RESULT)) == SAVED_RESULT


def write_result(
    path: Path, figures: Figures, provenance: Provenance, people: dict[str, Columns]
) -> None:
    """Replace the file whole or not at all. With `people`, only its owner may read it."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not an ordinary file. Save the result under another name.")
    first = codec.encode(_FirstPart(figures, provenance))
    tables = {key: {n: _stored(c) for n, c in table.items()} for key, table in people.items()}
    second = codec.encode(tables) if tables else b""
    target = path.resolve()
    partial = target.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        partial.touch(0o600 if people else 0o666, exist_ok=False)
        with partial.open("wb") as file:
            file.writelines([_HEADER.pack(SAVED_RESULT, len(first), len(second)), first, second])
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)


def read_result(path: Path, *, people: bool) -> tuple[Figures, Provenance, bytes]:
    """Read a saved result. Its tables, if it has any and they are wanted, stay encoded."""
    with path.open("rb") as file:
        magic, first, second = _HEADER.unpack(file.read(_HEADER.size).ljust(_HEADER.size))
        if magic != SAVED_RESULT:
            raise InputError(
                f"{path} is not a saved result. Make one with `factionwatch replay --save FILE`, "
                "or with result.save(path)."
            )
        if os.fstat(file.fileno()).st_size != _HEADER.size + first + second:
            raise _damaged(path, "its length is wrong")
        try:
            part = codec.decode(file.read(first), _FirstPart)
        except codec.DamagedDataError as error:
            raise _damaged(path, error) from None
        return part.figures, part.provenance, file.read() if people else b""


def decode_people(path: Path, data: bytes) -> dict[str, Columns]:
    """Decode the tables that `read_result` gave."""
    try:
        tables = codec.decode(data, dict[str, dict[str, _StoredColumn]]) if data else {}
    except codec.DamagedDataError as error:
        raise _damaged(path, error) from None
    return {key: {n: _restored(c) for n, c in table.items()} for key, table in tables.items()}


def _stored(column: Column) -> _StoredColumn:
    values, codes = column.without_unused()
    if isinstance(values, Strings) or values.dtype.kind in "OT":
        return _StoredColumn(values.tolist(), None, codes)
    return _StoredColumn(None, values, codes)


def _restored(column: _StoredColumn) -> Column:
    values = np.array(column.texts, TEXT) if column.numbers is None else column.numbers
    return Column(values, column.codes)


def _damaged(path: Path, cause: object) -> InputError:
    return InputError(f"{path} is damaged: {cause}. Copy it again, or replay the archive.")
