"""Bluesky's posts as its feeds and searches return them."""

from typing import Any

import msgspec
from msgspec import Raw, Struct, field
from msgspec.structs import replace

from ..events import Event, Skip
from .base import Format
from .bluesky import POSTS, JetstreamV1
from .fields import MAX_NAME, Reading, post
from .times import seconds


class _Profile(Struct, gc=False):
    """Names an account."""

    did: str
    handle: str = ""


class PostView(Format):
    """Reads a post with its author, as a search or a thread gives it."""

    uri: str
    author: _Profile
    record: Raw
    indexed_at: str | None = field(name="indexedAt", default=None)
    python_time: str | None = field(name="indexed_at", default=None)  # The Python SDK's name.

    marks = ("record",)

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        """Know a post by its `uri`, its record and its author's `did`."""
        author = record.get("author")
        return isinstance(author, dict) and "did" in author and record.keys() >= {"uri", "record"}

    def read(self) -> Event | Skip:
        """Return the same event as Jetstream would give, but with the author's handle."""
        key = self.uri.rpartition("/")[2]
        commit = {"operation": "create", "collection": POSTS, "rkey": key, "record": self.record}
        frame = {"did": self.author.did, "time_us": 0, "kind": "commit", "commit": commit}
        event = msgspec.json.decode(msgspec.json.encode(frame), type=JetstreamV1).read()
        if isinstance(event, Skip):
            return event
        time = seconds(self.indexed_at or self.python_time)
        return replace(event, time=time, handle=self.author.handle[:MAX_NAME])


class _Reason(Struct, gc=False):
    """Says why a post is in a feed. Only a repost has `by`."""

    by: _Profile | None = None
    uri: str | None = None
    indexed_at: str | None = field(name="indexedAt", default=None)
    python_time: str | None = field(name="indexed_at", default=None)


class FeedItem(Format):
    """Reads an item of a feed. The post that it answers is context, and is not read."""

    view: PostView = field(name="post")
    reason: _Reason | None = None

    marks = ("post",)

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        """Know an item by the post in it."""
        return isinstance(view := record.get("post"), dict) and PostView.recognises(view)

    def read(self) -> Reading:
        """Return the post, as the reposter's if it is in the feed as a repost."""
        original, reason = self.view.read(), self.reason
        if isinstance(original, Skip) or not (reason and reason.by):
            return original
        return post(
            reason.uri or f"{original.id}#repost",
            reason.by.did,
            original.text or " ",  # The original may be a picture, and this must not look bare.
            seconds(reason.indexed_at or reason.python_time),
            original.lang,
            handle=reason.by.handle,
            repost_of=original.id,
            repost_handle=original.handle or original.author,
        )
