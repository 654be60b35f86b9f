"""X posts in the Activity Streams format of Gnip's PowerTrack."""

from typing import Any

from msgspec import Struct

from .base import Format
from .fields import Reading, close, delete, not_a_post, post, unescape_x
from .times import Time, seconds


class _Place(Struct, gc=False, rename="camel"):
    """Holds the place in a profile."""

    display_name: str | None = None


class _Actor(Struct, gc=False, rename="camel"):
    """Holds a post's author."""

    id: str = ""
    preferred_username: str | None = None
    location: _Place | None = None


class _Long(Struct, gc=False):
    """Holds the whole text of a post that is longer than 140 characters."""

    body: str | None = None


class _Object(Format):
    """Holds a post, or names the post or the account that a notice concerns."""

    id: str = ""
    actor: _Actor | None = None
    body: str | None = None
    long_object: _Long | None = None

    def full_text(self) -> str:
        """Return the post's whole text, however long it is."""
        return unescape_x((self.long_object and self.long_object.body) or self.body or "")


class Activity(_Object, kw_only=True, rename={"posted_time": "postedTime"}):
    """Reads a post, a repost or a compliance notice."""

    verb: str
    object: _Object
    posted_time: Time = None
    twitter_lang: str | None = None

    marks = ("verb",)

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        """Know an activity by its verb and its object."""
        return "verb" in record and isinstance(record.get("object"), dict)

    def read(self) -> Reading:
        """Return the post, with its original's whole text if it is a repost."""
        actor, original = self.actor or _Actor(), self.object if self.verb == "share" else None
        if self.verb == "delete":
            return delete(_number(self.object.id), _number(actor.id))
        if self.verb == "user_delete":
            return close(_number(self.object.id))
        if self.verb not in ("post", "share"):
            return not_a_post("a notice from X that holds no post")
        return post(
            _number(self.id),
            _number(actor.id),
            (original and original.full_text()) or self.full_text(),
            seconds(self.posted_time),
            self.twitter_lang,
            actor.location.display_name if actor.location else "",
            0,
            actor.preferred_username,
            _number(original.id) if original else "",
            original.actor.preferred_username if original and original.actor else "",
        )


def _number(id: str) -> str:
    """X's own id, from one such as `id:twitter.com:10`."""
    return id.rpartition(":")[2]
