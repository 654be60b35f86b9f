"""The product's own format. Looser spellings of it are read as rows."""

from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec import Struct

from ..events import Event
from .base import Format
from .fields import Reading, is_float, post
from .times import seconds


class PlainPost(Format, forbid_unknown_fields=True):
    id: str
    author: str
    text: str
    time: str | float | None = None
    lang: str | None = None
    location: str | None = None
    version: int = 0
    handle: str | None = None
    repost_of: str | None = None
    repost_handle: str | None = None
    label: str = ""

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return _REQUIRED <= record.keys() <= _FIELDS

    def read(self) -> Reading | None:
        id, author, time = self.id, self.author, self.time
        if not (id + author).isalnum() and (_is_loose(id) or _is_loose(author)):
            return None
        if type(time) is str and time[4:5] != "-":
            return None  # Its spelling may depend on the rest of the file.
        return post(
            id,
            author,
            self.text,
            seconds(time),
            self.lang,
            self.location,
            self.version,
            self.handle,
            self.repost_of or "",
            self.repost_handle,
            self.label,
        )


_REQUIRED = {"id", "author", "text"}
_FIELDS = set(PlainPost.__struct_fields__)


def _is_loose(id: str) -> bool:
    return id != id.strip() or (id[:1].isdigit() and is_float(id))


class _Line(Struct, omit_defaults=True, gc=False):
    kind: str = "post"
    id: str = ""
    author: str = ""
    time: datetime | None = None
    text: str | None = None
    lang: str = ""
    location: str = ""
    version: int = 0
    handle: str = ""
    repost_of: str = ""
    repost_handle: str = ""
    label: str = ""
    until: datetime | None = None


_encode = msgspec.json.Encoder().encode


def encode_event(event: Event) -> bytes:
    """One line, with no newline. Fields that are empty are left out."""
    return _encode(
        _Line(
            event.kind,
            event.id,
            event.author,
            None if event.time is None else datetime.fromtimestamp(event.time, UTC),
            event.text if event.kind == "post" else event.text or None,
            event.lang,
            event.location,
            event.version,
            event.handle,
            event.repost_of,
            event.repost_handle,
            event.label,
            None if event.until is None else datetime.fromtimestamp(event.until, UTC),
        )
    )
