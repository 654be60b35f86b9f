"""Stores structs of arrays and plain values as versioned MessagePack. Nothing in it can run."""

from typing import Any, TypeVar

import msgspec
import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr
from xxhash import xxh3_64_digest

from .errors import FactionwatchError, InputError

FORMAT_VERSION = 1
_MAGIC = b"FWAT"
_HEADER = len(_MAGIC) + 1 + 8

Value = TypeVar("Value")


class DamagedDataError(FactionwatchError):
    """The bytes are not what `encode` wrote."""


def encode(value: Any) -> bytes:
    body = msgspec.msgpack.encode(value, enc_hook=_to_plain)
    return b"".join([_MAGIC, bytes([FORMAT_VERSION]), xxh3_64_digest(body), body])


def decode(data: bytes, kind: type[Value]) -> Value:
    """Arrays come back read-only."""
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
        return msgspec.msgpack.decode(body, type=kind, dec_hook=_from_plain)
    except msgspec.DecodeError as error:
        raise DamagedDataError(str(error)) from None


def _to_plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if not isinstance(value, np.ndarray) or value.dtype.hasobject:
        raise NotImplementedError(f"cannot store {type(value)}")
    return dtype_to_descr(value.dtype), value.shape, value.tobytes()


def _from_plain(kind: type, value: Any) -> Any:
    if kind is not np.ndarray:
        raise NotImplementedError(f"cannot read {kind}")
    description, shape, data = value
    return np.frombuffer(data, descr_to_dtype(description)).reshape(shape)
