"""Reads a JSON object as a row, with dotted names for what is nested."""

from dataclasses import replace
from typing import Any

from ..events import Event, Skip
from .advice import no_such_column
from .columns import find_columns
from .fields import MAX_NAME, Reading, UnreadableError
from .rows import Layout, Options

_DEEPEST = 4
_MOST_LAYOUTS = 200


class ObjectReader:
    """Reads JSON objects of no known format, finding their fields by name as in a table."""

    def __init__(self, options: Options) -> None:
        self._options = replace(options)
        self._layouts: dict[tuple[str, ...], Layout] = {}
        self._described: dict[tuple[str, ...], dict[str, list[int]]] = {}
        self._never_seen = set(options.columns)  # Named fields that no post has had yet.
        self._example: tuple[str, ...] = ()

    @property
    def settled(self) -> bool:
        """Whether no later object can change what is known of the file's ids and columns."""
        return self._options.need_id and not self._never_seen

    def read(self, record: dict[str, Any]) -> Event | Skip:
        """Return the object's event, or raise UnreadableError if a needed field is missing."""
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
        item = layout.read(row)
        if self._never_seen and isinstance(item, Event) and item.kind == "post":
            self._never_seen &= layout.absent
            self._example = names
        return item

    def check_named_columns(self) -> None:
        """Raise UnreadableError if no post in the file had a column that the user named."""
        if self._never_seen and self._example:
            raise no_such_column(self._options.columns[min(self._never_seen)], self._example)

    def expect_ids(self) -> None:
        """Treat a post without an id as damaged from now on, since the file has shown ids."""
        self._options.need_id = True

    def describe(self, reading: Reading, record: dict[str, Any]) -> None:
        """Add the label or location that the user names, beside a platform's own fields."""
        flat = _flattened(record)
        names, values = tuple(flat), list(flat.values())
        if (columns := self._described.get(names)) is None:
            columns = find_columns(names, self._options.columns)
            if len(self._described) < _MOST_LAYOUTS:
                self._described[names] = columns
        items = reading if isinstance(reading, list) else [reading]
        if not (posts := [item for item in items if type(item) is Event and item.kind == "post"]):
            return
        self._example = names
        for field in self._options.columns.keys() & columns.keys():
            self._never_seen.discard(field)
            cell = _cell(values[columns[field][0]], field, field).strip()[:MAX_NAME]
            for post in posts:
                setattr(post, field, cell)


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
