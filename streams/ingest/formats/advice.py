"""Says why a list of columns cannot be read, and what would help."""

import re
from collections.abc import Mapping, Sequence

from .fields import UnreadableError

_MOST_LISTED = 40
_NAME = re.compile(r"(?=.*[^\W\d_])[\w$@.:()/%-]+(?: [\w.:()/%-]+){0,2}")
_VALUE = re.compile(r"\d\d:\d\d|://|\d{4}-\d\d")
_TIME = re.compile(r"time|date|(?:created|indexed|posted|published|sent)", re.IGNORECASE)
_REPOST = re.compile(r"(?:reason|repost|retweet|reblog|forward|share)\w*\.", re.IGNORECASE)


def is_name(cell: str) -> bool:
    """Return whether a cell could name a column, as a post, a number or a time could not."""
    return len(cell) <= 40 and bool(_NAME.fullmatch(cell.strip())) and not _VALUE.search(cell)


def no_such_column(name: str, names: Sequence[str]) -> UnreadableError:
    """Return the error for a column that the user named and the file lacks."""
    return UnreadableError("unknown_layout", f"no column is named {name!r}. {_found(names)}")


def missing_columns(
    missing: Sequence[str], names: Sequence[str], columns: Mapping[str, list[int]]
) -> UnreadableError:
    """Return the error for needed fields that no column holds. `columns` are those found."""
    used = {columns[field][0] for field in ("id", "author", "text", "time") if field in columns}
    spare = [name for place, name in enumerate(names) if name.strip() and place not in used]
    if len(spare) < len(missing):
        remedy = f"Export the posts again with their {' and '.join(missing)}."
    elif any(map(_REPOST.match, spare)) and "author" in missing:
        remedy = (
            "Reposts here name two accounts, so no one column holds the author: write the "
            "posts as plain events, with the reposter as the author."
        )
    else:
        untimed = "time" not in columns and any(map(_TIME.search, spare))
        options = " ".join(f"--column {field}=NAME" for field in [*missing, *["time"] * untimed])
        remedy = (
            f"If the file has {'them' if len(missing) + untimed > 1 else 'one'}, add {options}."
        )
    cause = f"no column for {' or '.join(missing)}."
    return UnreadableError("unknown_layout", f"{cause} {_found(names)} {remedy}")


def _found(names: Sequence[str]) -> str:
    listed = [name if is_name(name) else "…" for name in names if name]
    more = f" and {len(listed) - _MOST_LISTED} more" if len(listed) > _MOST_LISTED else ""
    shown = "".join(filter(str.isprintable, ", ".join(listed[:_MOST_LISTED])))
    return f"Columns found: {shown or 'none'}{more}."
