"""Stores structs of arrays and plain values as versioned MessagePack. Nothing in it can run."""

from collections.abc import Callable
from typing import Any

import msgspec
import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr
from xxhash import xxh3_64_digest

from .errors import FactionwatchError, InputError

FORMAT_VERSION = 1
_MAGIC = b"FWAT"
_HEADER = len(_MAGIC) + 1 + 8

# Takes a value as plain lists and dictionaries, and returns it in the next format version's shape.
Migration = Callable[[Any], Any]

_MIGRATIONS: dict[tuple[Any, int], Migration] = {}


class DamagedDataError(FactionwatchError):
    """Reports bytes that are not what `encode` wrote."""


def migration(kind: Any, from_version: int) -> Callable[[Migration], Migration]:
    """Register the decorated function as the step that takes stored `kind` to the next version.

    `kind` is the type given to `decode`, and the step belongs in the file that defines it. A type
    whose shape did not change between two versions needs none.
    """

    def register(step: Migration) -> Migration:
        _MIGRATIONS[kind, from_version] = step
        return step

    return register


def encode(value: Any) -> bytes:
    """Return the value as bytes to store, with the format version and a checksum."""
    body = msgspec.msgpack.encode(value, enc_hook=_to_plain)
    return b"".join([_MAGIC, bytes([FORMAT_VERSION]), xxh3_64_digest(body), body])


def decode[Value](data: bytes, kind: type[Value]) -> Value:
    """Read stored bytes as a `kind`, migrating them if they are old. Arrays are read-only."""
    body = memoryview(data)[_HEADER:]
    if len(data) < _HEADER or not data.startswith(_MAGIC):
        raise DamagedDataError("not written by factionwatch")
    if (version := data[len(_MAGIC)]) > FORMAT_VERSION:
        raise InputError(
            f"This data has format version {version}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade factionwatch."
        )
    if data[len(_MAGIC) + 1 : _HEADER] != xxh3_64_digest(body):
        raise DamagedDataError("its checksum does not match")
    try:
        if version < FORMAT_VERSION:
            body = _migrated(body, kind, version)
        return msgspec.msgpack.decode(body, type=kind, dec_hook=_from_plain)
    except msgspec.DecodeError as error:
        raise DamagedDataError(str(error)) from None


def _migrated(body: memoryview, kind: Any, version: int) -> memoryview:
    steps = [_MIGRATIONS.get((kind, old)) for old in range(version, FORMAT_VERSION)]
    if not any(steps):
        return body
    plain = msgspec.msgpack.decode(body)
    try:
        for step in filter(None, steps):
            plain = step(plain)
    except (LookupError, TypeError, ValueError) as error:
        raise DamagedDataError(f"it does not fit format version {version} ({error!r})") from None
    return memoryview(msgspec.msgpack.encode(plain, enc_hook=_to_plain))


def _to_plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if not isinstance(value, np.ndarray) or value.dtype.hasobject:
        raise NotImplementedError(f"cannot store {type(value)}")
    return dtype_to_descr(value.dtype), value.shape, _bytes_of(value)


def _bytes_of(array: np.ndarray) -> memoryview:
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8).data


def _from_plain(kind: type, value: Any) -> Any:
    if kind is not np.ndarray:
        raise NotImplementedError(f"cannot read {kind}")
    description, shape, data = value
    return np.frombuffer(data, descr_to_dtype(description)).reshape(shape)
