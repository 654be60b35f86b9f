"""X's API v1.1: posts, and the notices that its streams mix in."""

from typing import Any

from msgspec import Struct, field

from .base import Format
from .fields import (
    Id,
    Reading,
    close,
    delete,
    first_version,
    gap,
    id_text,
    not_a_post,
    post,
    unescape_x,
)
from .times import Time, seconds

_OTHER_NOTICES = {
    "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning", "friends",
    "user_protect", "user_unprotect", "user_suspend", "user_unsuspend", "user_undelete",
    "info",
}  # fmt: skip


class _User(Struct, gc=False):
    """Holds a post's author."""

    id_str: Id = None
    id: Id | float = None  # Rounded if the file has been through JavaScript.
    screen_name: str | None = None
    location: str | None = None

    def key(self) -> str:
        """Return the author's id, or the screen name if the id has been rounded."""
        if self.id_str is None and isinstance(self.id, float):
            return self.screen_name or ""
        return str(self.id_str or self.id or "")


class _Extended(Struct, gc=False):
    """Holds the whole text of a post that is longer than 140 characters."""

    full_text: str | None = None


class _Edits(Struct, gc=False):
    """Lists the ids of a post's versions, the first one first."""

    edit_tweet_ids: list[str] | None = None


class _Status(Struct, gc=False):
    """Holds the original of a repost."""

    id_str: Id = None
    user: _User | None = None
    text: str | None = None
    full_text: str | None = None
    extended_tweet: _Extended | None = None


def _full_text(status: _Status | Post) -> str:
    extended = status.extended_tweet and status.extended_tweet.full_text
    return unescape_x(extended or status.full_text or status.text or "")


class Post(Format):
    """Reads a post of X's API v1.1."""

    id_str: str | int
    user: _User
    created_at: Time = None
    text: str | None = None
    full_text: str | None = None
    extended_tweet: _Extended | None = None
    retweeted_status: _Status | None = None
    edit_history: _Edits | None = None
    lang: str | None = None
    scraper: None = field(name="_type", default=None)  # twscrape has id_str and user too.

    marks = ("id_str",)

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        """Know a post by its `id_str` and its user."""
        return "id_str" in record and isinstance(record.get("user"), dict)

    def read(self) -> Reading | None:
        """Return the post, with its original's whole text if it is a repost."""
        user, original, edits = self.user, self.retweeted_status, self.edit_history
        if self.text is None and self.full_text is None and not (original or self.extended_tweet):
            return None
        id, version = str(self.id_str), 0
        if edits:
            id, version = first_version(id, edits.edit_tweet_ids)
        return post(
            id,
            user.key(),
            (original and _full_text(original)) or _full_text(self),
            seconds(self.created_at),
            self.lang,
            user.location,
            version,
            user.screen_name,
            id_text(original.id_str) if original else "",
            original.user.screen_name if original and original.user else "",
        )


class _Named(Struct, gc=False):
    """Names the post or the account that a notice concerns."""

    id_str: Id = None
    id: Id | float = None
    user_id_str: Id = None
    user_id: Id | float = None


class _Delete(Struct, gc=False):
    """Holds the notice that a post was deleted."""

    status: _Named | None = None
    timestamp_ms: Time = None


class _Limit(Struct, gc=False):
    """Holds the notice that X held back posts over its rate limit."""

    track: int
    timestamp_ms: Time = None


class Notice(Format, forbid_unknown_fields=True):
    """Reads a notice that X's v1.1 streams mix in with posts."""

    delete: _Delete | None = None
    limit: _Limit | None = None
    user_delete: _Named | None = None

    marks = ("delete", "limit", "user_delete")

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        """Know a notice by its one key."""
        return len(record) == 1 and record.keys() <= {"delete", "limit", "user_delete"}

    def read(self) -> Reading | None:
        """Return the delete, the closed account or the gap that the notice reports."""
        if self.limit:
            time = seconds(self.limit.timestamp_ms)
            total = f"{self.limit.track:,} since the stream connected"
            return gap(f"X held back posts over its rate limit: {total}", time, time)
        if user := self.user_delete:
            return close(_exact(user.id_str, user.id))
        if not self.delete:
            return None
        if not (status := self.delete.status):
            return not_a_post("a delete of something other than a post")
        author = _exact(status.user_id_str, status.user_id)
        return delete(_exact(status.id_str, status.id), author, seconds(self.delete.timestamp_ms))


def is_other_notice(record: dict[str, Any]) -> bool:
    """Return whether the record is one of the notices that change no post."""
    return len(record) == 1 and record.keys() <= _OTHER_NOTICES


def _exact(text: Id, number: Id | float) -> str:
    return id_text(text or (None if isinstance(number, float) else number))
