"""The checks that every format's values pass on their way into an event."""

import re
from collections.abc import Sequence
from functools import lru_cache

import xxhash

from ..events import Event, Skip

MAX_RECORD_BYTES = 32 * 2**20  # Jetstream's largest frame.
MAX_TEXT = 100_000  # Characters. Even if all are escaped, the event fits one Kafka record.
MAX_NAME = 512  # Characters in an id. Descriptions, such as a location, are cut to this.
MAX_VERSION = 2**63 - 1

Id = str | int | None
Reading = Event | Skip | list[Event | Skip]

_WHOLE_FLOAT = re.compile(r"(\d{1,15})[.,]0+")
_FLOAT = re.compile(r"\d+[.,]0+|\d(?:[.,]\d+[eE]\+?|[eE]\+)\d+")
_TAG = re.compile(r"[#＃](\w+)")


class UnreadableError(Exception):
    """Raised with a skip's reason and detail."""

    def skip(self) -> Skip:
        return Skip(*self.args)


def post(
    id: str,
    author: str,
    text: str,
    time: float | None,
    lang: str | None = "",
    location: str | None = "",
    version: int = 0,
    handle: str | None = "",
    repost_of: str = "",
    repost_handle: str | None = "",
    label: str = "",
) -> Event | Skip:
    """The text may be empty: the post is a picture, or a repost whose original supplies it."""
    if not (0 < len(id) <= MAX_NAME >= len(author) > 0 and len(repost_of) <= MAX_NAME):
        return _bad_names(id, author)
    if len(text) > MAX_TEXT:
        return Skip("too_large", f"the text is longer than {MAX_TEXT:,} characters")
    if not 0 <= version <= MAX_VERSION:
        return Skip("bad_field", "the version is not a whole number from 0 to 2**63 - 1")
    return Event(
        "post",
        id,
        author,
        text,
        time,
        lang[:MAX_NAME] if lang else "",
        location[:MAX_NAME] if location else "",
        version,
        handle[:MAX_NAME] if handle and handle != author else "",
        repost_of,
        repost_handle[:MAX_NAME] if repost_handle else "",
        label[:MAX_NAME],
    )


def delete(id: str, author: str, time: float | None = None) -> Event | Skip:
    if 0 < len(id) <= MAX_NAME >= len(author) > 0:
        return Event("delete", id, author, time=time)
    return _bad_names(id, author)


def close(author: str, time: float | None = None) -> Event | Skip:
    if 0 < len(author) <= MAX_NAME:
        return Event("close", author=author, time=time)
    return _bad_names("-", author)


def gap(reason: str, time: float | None, until: float | None) -> Event:
    return Event("gap", text=reason[:MAX_NAME], time=time, until=until)


def not_a_post(what: str) -> Skip:
    return Skip("not_a_post", what, broken=False)


def is_bare(event: Event) -> bool:
    """Whether the event means nothing until it is joined to the post that it names."""
    if event.kind == "post":
        return not event.text and bool(event.repost_of)
    return event.kind == "delete" and not event.author


def unjoined(event: Event) -> Skip:
    if event.kind == "delete":
        return Skip("bare_delete", "a delete with no author, of a post not seen", broken=False)
    return Skip("bare_repost", "a repost with no text, of a post not seen", broken=False)


def id_text(value: Id) -> str:
    return "" if value is None else str(value)


def is_float(id: str) -> bool:
    return ("." in id or "+" in id or "," in id) and _FLOAT.fullmatch(id) is not None


def exact_id(id: str) -> str | None:
    """The digits of an id that has been through a float, or None if it has lost some."""
    return match[1] if (match := _WHOLE_FLOAT.fullmatch(id)) else None


def content_id(text: str, time: float | None) -> str:
    """Tells an author's posts apart where their ids are missing or rounded."""
    return xxhash.xxh3_64_hexdigest(f"{time} {text}".encode())


def unescape_x(text: str) -> str:
    """X escapes these three alone. A general unescape would damage `&copy=2` in a link."""
    return _unescaped(text) if "&" in text else text


@lru_cache(maxsize=16)  # A page may repost one long text thousands of times.
def _unescaped(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def with_tags(text: str, tags: Sequence[str]) -> str:
    """Append the hashtags that a post lists but that its text lacks."""
    spaced = text + " " if len(tags) < 30 else ""  # A short cut, which many tags would make slow.
    if missing := [tag for tag in tags if f"#{tag} " not in spaced]:
        written = set(_TAG.findall(text))
        # A listed tag is one tag, whatever it holds.
        added = ["#" + "".join(tag.lstrip("#").split()) for tag in missing if tag not in written]
        return " ".join([text, *added]).lstrip()
    return text


def first_version(id: str, history: Sequence[str] | None) -> tuple[str, int]:
    """X gives each edit a new id. Return the post's first id and this one's rank."""
    if not history or history[0] == id:
        return id, 0
    return history[0], history.index(id) if id in history else len(history)


def _bad_names(id: str, author: str) -> Skip:
    if not id:
        return Skip("missing_id", "the post's id is missing")
    if not author:
        return Skip("missing_author", "the author is missing")
    return Skip("too_large", f"an id is longer than {MAX_NAME} characters")
