"""Quotes a post on one line, for a person to read."""

import re

from ...models.primitives.times import iso_time
from ...models.text.reposts import reposted_account
from ...streams.ingest.events import Event

# Control characters would drive a terminal, and these marks would reorder the text around them.
_UNSEEN = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


def one_line(text: str, room: int) -> str:
    """Return the text with no line breaks or control characters, cut to `room` characters."""
    text = _UNSEEN.sub(" ", text).strip()
    return text if len(text) <= room else text[: room - 1] + "…"


def quoted(post: Event, room: int) -> str:
    """Return a post's text on one line. A repost opens with the account that it reposts."""
    marked = not post.repost_handle or reposted_account(post.text)
    source = post.repost_handle.removeprefix("@")
    return one_line(post.text if marked else f"RT @{source}: {post.text}", room)


def day(time: float | None) -> str:
    """Return a time's date in UTC, or "" if there is no time."""
    return "" if time is None else iso_time(time)[:10]
