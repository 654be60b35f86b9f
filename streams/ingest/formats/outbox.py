"""The activities in an outbox, which is the list of posts in Mastodon's account archive."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from .base import Format
from .fields import Reading, not_a_post, post
from .mastodon import Status
from .times import Time, seconds

_PUBLIC = {"https://www.w3.org/ns/activitystreams#Public", "as:Public", "Public"}


class _Tag(Struct, gc=False):
    """Holds a hashtag, a mention or an emoji."""

    type: str = ""
    name: str = ""


class _Note(Struct, gc=False, rename="camel"):
    """Holds a post."""

    id: str
    content: str | None = None
    content_map: dict[str, Any] | None = None  # The content again, under its language.
    summary: str | None = None
    published: Time = None
    updated: Time = None
    tag: list[_Tag] | None = None


class Activity(Format):
    """Reads the making of a post, or a repost."""

    type: Literal["Create", "Announce"]
    actor: str
    object: _Note | str
    id: str = ""
    published: Time = None
    to: list[str] | str | None = None
    cc: list[str] | str | None = None

    marks = ("actor",)

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        """Know an activity by its type, its actor and its object."""
        return record.get("type") in ("Create", "Announce") and record.keys() >= {"actor", "object"}

    def read(self) -> Reading:
        """Return the same event as the API would give. A repost only names its original."""
        readers = [[some] if isinstance(some, str) else some or [] for some in (self.to, self.cc)]
        if self.to is not None and all(map(_PUBLIC.isdisjoint, readers)):
            return not_a_post("a direct message, or a post for followers only")
        note = self.object
        if self.type == "Announce":
            original = note if isinstance(note, str) else note.id
            id = self.id.removesuffix("/activity")
            return post(id, self.actor, "", seconds(self.published), repost_of=original)
        if isinstance(note, str):
            return not_a_post("an activity that only names its post")
        name = self.actor.rpartition("/")[2].removeprefix("@")
        status = {
            "uri": note.id,
            "account": {"uri": self.actor, "acct": None if name.isdecimal() else name},
            "content": note.content,
            "spoiler_text": note.summary,
            "created_at": note.published or self.published,
            "edited_at": note.updated,
            "language": next(iter(note.content_map or ()), None),
            "tags": [{"name": t.name.lstrip("#")} for t in note.tag or () if t.type == "Hashtag"],
        }
        return msgspec.convert(status, Status).read()
