"""Takes off what Kafka Connect, databases and pandas put around a record."""

import re
from typing import Any

import msgspec

from .columns import find_columns

# An object with one of these keys alone stands for its value: MongoDB's, then Avro's.
_TYPES = {
    "$oid", "$date", "$numberLong", "$numberInt", "$numberDouble", "$numberDecimal",
    "string", "long", "int", "double", "float", "boolean",
}  # fmt: skip
_TYPED = re.compile(rb'\{\s*+"(?:%s)"' % "|".join(map(re.escape, sorted(_TYPES))).encode())
_DYNAMO_TYPES = {"S", "N", "B", "BOOL", "NULL", "M", "L", "SS", "NS", "BS"}
_MILLISECONDS = 13  # Digits.


def unwrapped(value: dict[str, Any], record: bytes) -> Any:
    """Return the record or records inside a wrapper, or the value itself if it has none.

    `record` is the value as JSON.
    """
    if record.find(b"{", 1) < 0 and "payload" not in value and "columns" not in value:
        return value  # Most rows are flat, and need no closer look.
    if "schema" in value:
        if len(value) == 2 and "payload" in value:  # Kafka Connect
            payload = value["payload"]
            if isinstance(payload, str):
                return msgspec.json.decode(payload)
            return [] if payload is None else payload
        if len(value) == 2 and isinstance(value.get("data"), list):  # pandas' table
            return list(map(_without_gaps, value["data"]))
    if "_source" in value and "_index" in value:  # Elasticsearch
        return value["_source"]
    if "columns" in value and value.keys() <= {"columns", "index", "data"}:  # pandas' split
        names, rows = value["columns"], value.get("data")
        if type(names) is list and type(rows) is list and all(type(row) is list for row in rows):
            return [_without_gaps(dict(zip(map(str, names), row, strict=False))) for row in rows]
    if value and all(type(member) is dict for member in value.values()):
        item = value.get("Item", value)
        if item and all(map(_is_dynamo, item.values())):
            return _from_dynamo("M", item)
        if rows := _frame_rows(value):
            return rows
    if _TYPED.search(record) and (plain := _untyped(value)) != value:
        if type(plain) is dict and type(key := value.get("_id")) is dict and "$oid" in key:
            del plain["_id"]  # It differs between two copies of one post.
        return plain
    return value


def _untyped(value: Any) -> Any:
    if type(value) is list:
        return list(map(_untyped, value))
    if type(value) is not dict:
        return value
    if len(value) != 1 or (kind := next(iter(value))) not in _TYPES:
        return {key: _untyped(member) for key, member in value.items()}
    return _number(value[kind]) if kind.startswith("$number") else _untyped(value[kind])


def _number(text: Any) -> Any:
    """A whole number never passes through a float. Any other stays text."""
    return int(text) if type(text) is str and text.removeprefix("-").isdecimal() else text


def _is_dynamo(value: Any) -> bool:
    return type(value) is dict and len(value) == 1 and value.keys() <= _DYNAMO_TYPES


def _from_dynamo(kind: str, value: Any) -> Any:
    def member(one: Any) -> Any:
        return _from_dynamo(*next(iter(one.items()))) if _is_dynamo(one) else one

    if type(value) is dict:
        return {key: member(one) for key, one in value.items()}
    if type(value) is list:
        return list(map(member, value))
    return None if kind == "NULL" else _number(value) if kind == "N" else value


def _frame_rows(frame: dict[str, dict[str, Any]]) -> list[Any]:
    """The rows of what pandas' `to_json` wrote, column by column or row by row."""
    first = next(iter(frame.values()))
    if not first or any(other.keys() != first.keys() for other in frame.values()):
        return []
    if all(map(str.isdecimal, frame)):
        rows = frame
    elif len(frame) > 1 and (
        all(map(str.isdecimal, first)) or "text" in find_columns(list(frame), {})
    ):
        rows = {label: {name: column[label] for name, column in frame.items()} for label in first}
    else:
        return []
    timed = "time" in find_columns(list(next(iter(rows.values()))), {})
    if not timed and all(len(label) == _MILLISECONDS and label.isdecimal() for label in rows):
        rows = {label: row | {"time": label} for label, row in rows.items()}
    return list(map(_without_gaps, rows.values()))


def _without_gaps(row: Any) -> Any:
    """A table fills in the keys that a record lacked, and formats are told apart by their keys."""
    return (
        {key: cell for key, cell in row.items() if cell is not None} if type(row) is dict else row
    )
