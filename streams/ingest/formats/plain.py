"""The product's own format. Looser spellings of it are read as rows."""

from collections.abc import Sequence
from datetime import UTC, datetime
from string import ascii_letters, digits
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from ..events import Event
from .base import Format
from .fields import MAX_NAME, MAX_TEXT, MAX_VERSION, is_float
from .times import LATEST, seconds

_Id = Annotated[str, Meta(min_length=1, max_length=MAX_NAME)]
_Name = Annotated[str, Meta(max_length=MAX_NAME)]


class PlainPost(Format, forbid_unknown_fields=True):
    """Reads a post in the product's own format.

    The parser itself checks the limits, since this is the workers' hot path.
    """

    id: _Id
    author: _Id
    text: Annotated[str, Meta(max_length=MAX_TEXT)]
    time: Annotated[datetime, Meta(tz=True)] | float | None = None
    lang: _Name = ""
    location: _Name = ""
    version: Annotated[int, Meta(ge=0, le=MAX_VERSION)] = 0
    handle: _Name = ""
    repost_of: _Name = ""
    repost_handle: _Name = ""
    label: _Name = ""
    kind: Literal["post"] = "post"

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        """Know a post by its having an id, an author and a text, and no unknown field."""
        return _REQUIRED <= record.keys() <= _FIELDS

    def read(self) -> Event | None:
        """Return the post, or None if a value needs the more forgiving reader of rows."""
        id, author, time = self.id, self.author, self.time
        if not (id.isdecimal() and author.isdecimal()) and (_is_loose(id) or _is_loose(author)):
            return None
        if isinstance(time, datetime):
            if not 0 <= (time := time.timestamp()) < LATEST:
                return None
        elif time is not None:
            time = seconds(time)
        return Event(
            "post",
            id,
            author,
            self.text,
            time,
            self.lang,
            self.location,
            self.version,
            self.handle,
            self.repost_of,
            self.repost_handle,
            self.label,
        )


_REQUIRED = {"id", "author", "text"}
_FIELDS = set(PlainPost.__struct_fields__)
_TIGHT = f"{ascii_letters}{digits}_-:/@".encode()  # No id that is made of these is loose.


def read_all(posts: list[PlainPost]) -> Sequence[Event | None]:
    """Return what each post's `read` would, in half the time where no value needs a closer look."""
    names = "".join([post.id for post in posts] + [post.author for post in posts])
    try:
        times = list(map(datetime.timestamp, [post.time for post in posts]))  # pyright: ignore
    except TypeError:
        times = []
    if (
        not times
        or not 0 <= min(times) <= max(times) < LATEST
        or names.encode().translate(None, _TIGHT)
    ):
        return [post.read() for post in posts]
    return [
        Event(
            "post", p.id, p.author, p.text, time, p.lang, p.location, p.version, p.handle,
            p.repost_of, p.repost_handle, p.label,
        )
        for p, time in zip(posts, times, strict=True)
    ]  # fmt: skip


def _is_loose(id: str) -> bool:
    return id != id.strip() or (id[0].isdigit() and is_float(id))


class _Line(Struct, omit_defaults=True, gc=False):
    """Sets the order and the spelling of an event's fields in the product's own format."""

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
    """Write an event as one line of JSON, with no newline and no empty fields."""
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
