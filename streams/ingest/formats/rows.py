"""Flat records: a row of a table, or a JSON object that no platform's format claims."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter

from ..events import Event, Skip
from .advice import missing_columns, no_such_column
from .columns import find_columns, simplified
from .fields import (
    UnreadableError,
    close,
    content_id,
    delete,
    exact_id,
    first_version,
    gap,
    is_float,
    not_a_post,
    post,
    unescape_x,
)
from .row_text import NULLS, REMOVED, RowText, first_filled
from .row_times import in_zone, on_date
from .times import Dates, seconds

_ORDER = "id author text time lang location handle repost_of repost_handle label kind version edits"
# How people keep a spreadsheet from rounding ids.
_GUARDED = re.compile(r"""="(.*)"|['"]+(\d+)['"]*""")
_NOTICES = {"delete", "close", "gap"}
_POST_KINDS = {"", "post", "edit", "tweet", "retweet", "repost", "reply", "quote", "original"}


@dataclass
class Options:
    """Says how one source's rows are to be read."""

    columns: Mapping[str, str] = field(default_factory=dict)  # The user's column for a field.
    need_author: bool = True
    need_id: bool = True  # Without an id column, posts are told apart by time and text.
    dates: Dates | None = None


class Layout:
    """Reads rows that share one list of columns.

    Making one raises UnreadableError, listing the columns, if one that is needed is missing.
    """

    def __init__(self, names: Sequence[str], options: Options, *, table: bool) -> None:
        columns = find_columns(names, options.columns)
        # JSON leaves out what is empty, and a delete has few fields at all.
        self.absent = options.columns.keys() - columns.keys()
        for name in sorted(self.absent):
            if table or (name in ("id", "author", "text") and "kind" not in columns):
                raise no_such_column(options.columns[name], names)
        if "author" not in columns and "handle" in columns:
            columns["author"] = columns["handle"]
        needed = ["text", "author"] if options.need_author else ["text"]
        missing = [name for name in needed if name not in columns]
        if missing and (table or columns.keys().isdisjoint(("kind", "repost_of"))):
            raise missing_columns(missing, names, columns)
        best = {name: places[0] for name, places in columns.items()}
        simple = [simplified(name) for name in names]
        self.used = sorted({place for places in columns.values() for place in places})
        self.fields = {place: name for name, place in reversed(best.items())}
        self.shortest = 1 + max(best.get(name, -1) for name in ("id", "author", "text"))
        self.has_ids = "id" in best
        self._pick = itemgetter(*(best.get(name, -1) for name in _ORDER.split()))
        self._until = best.get("until", -1)
        self._date = best.get("date", -1) if best.get("date") != best.get("time") else -1
        self._zone = best.get("zone", -1)
        self._whole = whole if (whole := RowText(columns, simple)).needed else None
        self._places = columns.get("location", [])[1:]
        self._has_text = "text" in best
        self._options = options
        self._table = table
        text, author = (simple[best[name]] if name in best else "" for name in ("text", "author"))
        self._plain = text in ("text", "") and author in ("author", "")
        self._from_x = not self._plain and not author.endswith("did")
        self._from_twarc = table and "referencedtweetsretweetedid" in simple

    def read(self, row: list[str]) -> Event | Skip:
        """Return the row's event. `row` has one more cell than there are columns, an empty one."""
        (id, author, text, time, lang, location, handle, repost_of, source, label, kind, version,
         edits) = self._pick(row)  # fmt: skip
        if self._table and not NULLS.isdisjoint((id, time, lang, location, repost_of, source)):
            id, time, lang, location, repost_of, source = (
                "" if cell in NULLS else cell
                for cell in (id, time, lang, location, repost_of, source)
            )
        if self._date >= 0 and len(time) <= 14 and ":" in time:
            time = on_date(row[self._date], time)
        if self._zone >= 0:
            time = in_zone(time, row[self._zone])
        moment = seconds(time, self._options.dates)
        handle = handle.strip().removeprefix("@")
        if not author.isalnum():
            if author in REMOVED:
                return not_a_post("a post whose account was deleted")
            author = self._author(author, handle)
        # In another tool's file, `kind` and `version` may mean something else.
        kind = kind and kind.strip().lower()
        if kind in _NOTICES or (self._plain and kind not in _POST_KINDS):
            return self._notice(kind, _unguarded(id), author, text, moment, row)
        if self._whole:
            text, original = self._whole.read(row, text)
            repost_of = repost_of or original
        if len(text) == 9 and text in REMOVED:
            return not_a_post("a post that was removed")
        if not (text or repost_of or (version and self._has_text)):
            return Skip("no_text", "the text is missing")
        if self._from_x:
            text = unescape_x(text.replace("\\n", "\n") if self._from_twarc else text)
        if not id.isalnum():
            id = self._id(_unguarded(id), text, moment)
        number = _version(version) if version else 0
        if number < 0 and not self._plain:
            number = 0
        if edits:
            id, number = first_version(id, re.findall(r"\d+", edits))
        if not location and self._places:
            location = first_filled(row, self._places)
        if repost_of and not repost_of.isalnum():
            repost_of = exact_id(repost_of) or _unguarded(repost_of)
        anonymous = not (author or self._options.need_author)
        event = post(
            id, "-" if anonymous else author, text, moment, lang.strip(), location.strip(), number,
            handle, repost_of, source.strip(), label.strip(),
        )  # fmt: skip
        if anonymous and isinstance(event, Event):
            event.author = ""
        return event

    def _author(self, author: str, handle: str) -> str:
        author = _unguarded(author)
        if not is_float(author):
            return author or handle
        if name := exact_id(author) or (handle if not is_float(handle) else ""):
            return name
        raise UnreadableError(
            "rounded_id",
            f"the author's id was rounded to {author[:30]}, and no screen name tells authors "
            "apart: export the ids as text, or use --column handle=NAME",
        )

    def _id(self, id: str, text: str, time: float | None) -> str:
        if not (self.has_ids or self._options.need_id):
            return content_id(text, time)
        if is_float(id):
            return exact_id(id) or f"{id}~{content_id(text, time)}"
        return id

    def _notice(
        self, kind: str, id: str, author: str, text: str, time: float | None, row: list[str]
    ) -> Event | Skip:
        if kind == "close":
            return close(author, time)
        if kind == "gap":
            return gap(text, time, seconds(row[self._until], self._options.dates))
        if kind != "delete":
            return Skip("bad_field", "the kind is not post, delete, close or gap")
        if is_float(id) and not exact_id(id):
            return Skip("rounded_id", "the id of the post to delete was rounded")
        return delete(exact_id(id) or id, author, time)


def _unguarded(id: str) -> str:
    id = id.strip()
    return (match[1] or match[2] or "") if (match := _GUARDED.fullmatch(id)) else id


def _version(cell: str) -> int:
    digits = exact_id(cell) or cell.strip()
    if digits in NULLS or not digits:
        return 0
    return int(digits) if digits.isdecimal() and len(digits) < 20 else -1
