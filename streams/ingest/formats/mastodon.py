"""Mastodon's statuses."""

import html
import re
from typing import Any

import msgspec
from msgspec import Struct

from ..events import Event, Skip
from .base import Format
from .fields import not_a_post, post, unjoined, with_tags
from .times import Time, seconds

_BREAK = re.compile(r"<(?:br|/p|/li|/blockquote|/pre|/h\d)\b[^<>]*>", re.IGNORECASE)
_MARKUP = re.compile(r"<[^<>]*>")


class Account(Struct, gc=False):
    """Holds the names by which a Mastodon account is known."""

    uri: str | None = None
    url: str | None = None
    acct: str | None = None

    def handle(self) -> str:
        """Return name@server. A server leaves its own name out for its own accounts."""
        if not self.acct or "@" in self.acct:
            return self.acct or ""
        server = (self.url or self.uri or "").partition("//")[2].partition("/")[0]
        return f"{self.acct}@{server}" if server else self.acct


class _Tag(Struct, gc=False):
    """Holds one of a status's hashtags."""

    name: str


class Status(Format):
    """Reads a Mastodon status, which is a post or a repost."""

    account: Account
    content: str | None
    uri: str | None = None
    created_at: Time = None
    edited_at: Time = None
    spoiler_text: str | None = None
    language: str | None = None
    tags: list[_Tag] | None = None
    mentions: list[Account] | None = None
    reblog: Status | None = None

    marks = ("account",)

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        """Know a status by its account and its content."""
        return isinstance(record.get("account"), dict) and "content" in record

    def read(self) -> Event | Skip:
        """Return the post, with its HTML reduced to text."""
        source = self.reblog or self
        return post(
            self.uri or "",
            self.account.uri or self.account.url or "",
            source._text(),
            seconds(self.created_at),
            source.language,
            "",
            round((seconds(source.edited_at) or 0) * 1000),
            self.account.handle(),
            (self.reblog.uri or "") if self.reblog else "",
            self.reblog.account.handle() if self.reblog else "",
        )

    def _text(self) -> str:
        # Inline markup must vanish without a space: a hashtag is written #<span>tag</span>.
        text = html.unescape(_MARKUP.sub("", _BREAK.sub("\n", self.content or "")))
        text = f"{self.spoiler_text or ''}\n{text}".strip()
        if self.tags:  # The list is in lower case.
            lowered = text.lower()
            text += with_tags(lowered, [tag.name.lower() for tag in self.tags])[len(lowered) :]
        if self.mentions:  # The text shows most of them without their server.
            written = set(text.split())
            names = dict.fromkeys(f"@{name}" for m in self.mentions if (name := m.handle()))
            text = " ".join([text, *(name for name in names if name not in written)])
        return text


class StreamMessage(Format):
    """Reads a frame of the WebSocket stream, whose payload is JSON inside a string."""

    stream: list[str]
    event: str
    payload: str = ""

    marks = ("stream",)

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        """Know a frame by its event and its list of streams."""
        return "event" in record and isinstance(record.get("stream"), list)

    def read(self) -> Event | Skip:
        """Return the new or edited post that the frame carries."""
        if self.event in ("update", "status.update"):
            return msgspec.json.decode(self.payload, type=Status).read()
        if self.event == "delete":
            return unjoined(Event("delete"))
        return not_a_post("a Mastodon notice that changes no post")
