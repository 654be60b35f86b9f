"""Reads a JSON object as a row, with dotted names for what is nested."""

from dataclasses import replace
from typing import Any

from ..events import Event, Skip
from .columns import find_columns
from .fields import MAX_NAME, UnreadableError
from .rows import Layout, Options

_DEEPEST = 4
_MOST_LAYOUTS = 200


class ObjectReader:
    def __init__(self, options: Options) -> None:
        self._options = replace(options)
        self._layouts: dict[tuple[str, ...], Layout] = {}

    def read(self, record: dict[str, Any]) -> Event | Skip:
        flat = _flattened(record)
        names = tuple(flat)
        if (layout := self._layouts.get(names)) is None:
            layout = Layout(names, self._options, table=False)
            if len(self._layouts) >= _MOST_LAYOUTS:
                self._layouts.clear()
            if sum(map(len, names)) < 20_000:
                self._layouts[names] = layout
        row = [*flat.values(), ""]
        for place in layout.used:
            if type(row[place]) is not str:
                row[place] = _cell(row[place], names[place], layout.fields.get(place))
        if layout.has_ids:
            self.expect_ids()
        return layout.read(row)

    def expect_ids(self) -> None:
        """Once a file has shown ids, a post without one is damaged."""
        self._options.need_id = True

    def describe(self, event: Event, record: dict[str, Any]) -> None:
        """Add the label or location that the user names, beside a platform's own fields."""
        flat = _flattened(record)
        values = list(flat.values())
        columns = find_columns(list(flat), self._options.columns)
        for field in self._options.columns:
            value = values[columns[field][0]]
            setattr(event, field, "" if value is None else str(value).strip()[:MAX_NAME])


def _flattened(record: dict[str, Any], depth: int = 1) -> dict[str, Any]:
    if dict not in map(type, record.values()):
        return record
    flat = {}
    for name, value in record.items():
        if type(value) is not dict:
            flat[name] = value
        elif depth < _DEEPEST and len(name) < 100:
            flat |= {f"{name}.{key}": cell for key, cell in _flattened(value, depth + 1).items()}
    return flat


def _cell(value: Any, name: str, field: str | None) -> str:
    if value is None:
        return ""
    if field != "text" and type(value) in (int, float):
        return str(value)
    if field in ("id", "author", "text", "time", "kind", "version"):
        raise UnreadableError("bad_field", f"{name[:40]!r} holds a value of the wrong type")
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)
