"""Bluesky's Jetstream, in both versions. A post's time is the server's: clients choose theirs."""

import re
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Raw, Struct, field

from ..events import Event, Skip
from .base import Format
from .fields import UnreadableError, close, delete, not_a_post, post, with_tags
from .times import seconds

POSTS, REPOSTS = "app.bsky.feed.post", "app.bsky.feed.repost"
TAKEN_DOWN = "takendown"
_ERASED = ("deleted", TAKEN_DOWN)  # The other statuses are meant to pass.
_TID = re.compile("[2-7ab][2-7a-z]{12}")  # Microseconds since 1970, and ten bits more.
_BASE_32 = str.maketrans("234567abcdefghijklmnopqrstuvwxyz", "0123456789abcdefghijklmnopqrstuv")


class _Feature(Struct, gc=False):
    """Holds what a span of a post's text stands for, of which hashtags and mentions matter."""

    tag: str | None = None
    did: str | None = None


class _Facet(Struct, gc=False):
    """Marks a span of a post's text as a hashtag, a mention or a link."""

    features: list[_Feature] | None = None


class _Subject(Struct, gc=False):
    """Names the post that a repost repeats."""

    uri: str


class _Record(Struct, gc=False):
    """Holds the content of a post or a repost."""

    text: str | None = None
    langs: list[str] | None = None
    tags: list[str] | None = None
    facets: list[_Facet] | None = None
    subject: _Subject | None = None


_decode_record = msgspec.json.Decoder(_Record).decode


class _Account(Struct, gc=False):
    """Holds a change in an account's status."""

    active: bool = True
    status: str | None = None


class _Commit(Struct, gc=False):
    """Holds the creation, edit or deletion of one of an account's records."""

    operation: str = ""
    collection: str = ""
    rkey: str = ""
    rev: str = ""
    record: Raw = Raw(b"{}")  # Each collection has its own shape.

    def event(self, did: str, time: float | None) -> Event | Skip:
        """Return the post, repost or delete that the commit makes for the account `did`."""
        if self.collection != POSTS and self.collection != REPOSTS:
            return not_a_post("a Bluesky record other than a post, such as a like")
        id = f"at://{did}/{self.collection}/{self.rkey}" if self.rkey else ""
        if self.operation == "delete":
            return delete(id, did, time)
        record = _decode_record(self.record)
        version = self._version(time) if self.operation == "update" else 0
        if self.collection == REPOSTS:
            original = record.subject.uri if record.subject else ""
            if not original:
                return Skip("bad_field", "the repost names no post")
            source = original[5:].partition("/")[0]
            return post(id, did, "", time, "", "", version, "", original, source)
        text = record.text or ""
        if record.facets or record.tags:
            features = [f for facet in record.facets or () for f in facet.features or ()]
            text = with_tags(text, [*(f.tag for f in features if f.tag), *(record.tags or ())])
            # The text has a handle, which can change. A campaign may name the permanent id.
            text = " ".join([text, *dict.fromkeys(f"@{f.did}" for f in features if f.did)])
        return post(id, did, text, time, ",".join(record.langs or ()), "", version)

    def _version(self, time: float | None) -> int:
        # Unlike its time, a revision is the same on every server and every delivery.
        if _TID.fullmatch(self.rev):
            return int(self.rev.translate(_BASE_32), 32) or 1
        return round((time or 0) * 1e6) or 1


def written_at(rkey: str, created_at: object) -> float | None:
    """Return the earlier of the times that a record's key and its `createdAt` claim, if any."""
    times = [(int(rkey.translate(_BASE_32), 32) >> 10) / 1e6] if _TID.fullmatch(rkey) else []
    with suppress(UnreadableError):
        if isinstance(created_at, str) and (time := seconds(created_at)) is not None:
            times.append(time)
    return min(times, default=None)


def _other(did: str, account: _Account | None, time: float | None) -> Event | Skip:
    if account and not account.active and account.status in _ERASED:
        return close(did, time)
    return not_a_post("a Bluesky notice that changes no post")


class JetstreamV1(Format):
    """Reads a frame of the first version of Jetstream."""

    did: str
    time_us: int
    kind: str
    commit: _Commit | None = None
    account: _Account | None = None

    marks = ("time_us",)

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        """Know a frame by its time in microseconds, its account and its kind."""
        return "time_us" in record and "did" in record and "kind" in record

    def read(self) -> Event | Skip:
        """Return the frame's post, delete or closed account."""
        time = seconds(self.time_us)
        if self.commit:
            return self.commit.event(self.did, time)
        return _other(self.did, self.account, time)


class _Payload(_Commit):
    """Holds a second-version message, which has its account and time beside the commit."""

    did: str = ""
    seq: int | None = None
    time: str | None = None
    account: _Account | None = None
    name: str | None = None  # Of an info frame.


class JetstreamV2(Format):
    """Reads a frame of the second version of Jetstream."""

    type: str = field(name="$type")
    payload: _Payload | None = None
    error: str | None = None

    marks = ("$type",)

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        """Know a frame by its `$type`."""
        return record.get("$type") in ("message", "error")

    def read(self) -> Event | Skip | None:
        """Return the frame's post, delete or closed account."""
        if self.type not in ("message", "error"):
            return None
        payload = self.payload or _Payload()
        if payload.collection:
            return payload.event(payload.did, seconds(payload.time))
        return _other(payload.did, payload.account, seconds(payload.time))
