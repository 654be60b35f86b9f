"""The checks that every format's values pass on their way into an event."""

import re
from collections.abc import Sequence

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
_AFTER_TAG = frozenset(".,:;!?…#\n")


class UnreadableError(Exception):
    """Reports a record that cannot be read. Its arguments are a skip's reason and detail."""

    def skip(self) -> Skip:
        """Return the skip that stands for the record."""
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
    """Return a post's event, or a skip if one of its values is missing or past its limit.

    The text may be empty: the post is a picture, or a repost whose original supplies it.
    """
    if not (0 < len(id) <= MAX_NAME >= len(author) > 0 and len(repost_of) <= MAX_NAME):
        return _bad_names(id, author)
    if id.isspace() or author.isspace():
        return _bad_names(id.strip(), author.strip())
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
    """Return the event that deletes a post, or a skip if the id or the author is unusable."""
    if 0 < len(id) <= MAX_NAME >= len(author) > 0:
        return Event("delete", id, author, time=time)
    return _bad_names(id, author)


def close(author: str, time: float | None = None) -> Event | Skip:
    """Return the event that closes an account, or a skip if the author is unusable."""
    if 0 < len(author) <= MAX_NAME:
        return Event("close", author=author, time=time)
    return _bad_names("-", author)


def gap(reason: str, time: float | None, until: float | None) -> Event:
    """Return the event that says that the source lost posts from `time` to `until`."""
    return Event("gap", text=reason[:MAX_NAME], time=time, until=until)


def not_a_post(what: str) -> Skip:
    """Return the skip for a sound record that holds no post, which `what` describes."""
    return Skip("not_a_post", what, broken=False)


def is_bare(event: Event) -> bool:
    """Return whether the event means nothing until it is joined to the post that it names."""
    if event.kind == "post":
        return not event.text and bool(event.repost_of)
    return event.kind == "delete" and not event.author


def unjoined(event: Event) -> Skip:
    """Return the skip for a bare delete or repost whose post was never seen."""
    if event.kind == "delete":
        return Skip("bare_delete", "a delete with no author, of a post not seen", broken=False)
    return Skip("bare_repost", "a repost with no text, of a post not seen", broken=False)


def id_text(value: Id) -> str:
    """Return an id as text, which is empty if the id is missing."""
    return "" if value is None else str(value)


def is_float(id: str) -> bool:
    """Return whether an id has been through a float, as 1.3165e+18 and 12.0 have."""
    return ("." in id or "+" in id or "," in id) and _FLOAT.fullmatch(id) is not None


def exact_id(id: str) -> str | None:
    """Return the digits of an id that has been through a float, or None if it has lost some."""
    return match[1] if (match := _WHOLE_FLOAT.fullmatch(id)) else None


def content_id(text: str, time: float | None) -> str:
    """Return a stand-in id for a post whose own is missing or rounded."""
    return xxhash.xxh3_64_hexdigest(f"{time} {text}".encode())


def unescape_x(text: str) -> str:
    """Undo X's three escapes. A general unescape would damage `&copy=2` in a link."""
    if "&" not in text:
        return text
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def with_tags(text: str, tags: Sequence[str]) -> str:
    """Append the hashtags that a post lists but that its text lacks."""
    # Looking for each tag in turn is a short cut, which many tags would make slow.
    missing, spaced = [], text + " " if len(tags) < 30 else ""
    for tag in tags:
        if f"#{tag} " not in spaced and not (
            spaced.partition(f"#{tag}")[2][:1] in _AFTER_TAG and tag.isalnum()
        ):
            missing.append(tag)
    if not missing:
        return text
    written = set(_TAG.findall(text))
    # A listed tag is one tag, whatever it holds.
    added = ["#" + "".join(tag.lstrip("#").split()) for tag in missing if tag not in written]
    return " ".join([text, *added]).lstrip()


def first_version(id: str, history: Sequence[str] | None) -> tuple[str, int]:
    """Return a post's first id and the number of this edit, since X gives each edit a new id."""
    if not history or history[0] == id:
        return id, 0
    return history[0], history.index(id) if id in history else len(history)


def _bad_names(id: str, author: str) -> Skip:
    if not id:
        return Skip("missing_id", "the post's id is missing")
    if not author:
        return Skip("missing_author", "the author is missing")
    return Skip("too_large", f"an id is longer than {MAX_NAME} characters")
