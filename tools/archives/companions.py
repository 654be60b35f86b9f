"""Exports whose posts need the files beside them: academictwitteR's, and X's own archive."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import msgspec
from msgspec import DecodeError

from ...models.primitives.errors import InputError
from ...streams.ingest.formats.fields import MAX_RECORD_BYTES, UnreadableError
from ...streams.ingest.formats.times import seconds
from .documents import record_batches
from .sources import X_CONTEXT, X_POSTS, Source
from .unpacking import DAMAGE, opened

X_SCRIPT = re.compile(rb"\s*window\.YTD\.(\w+)\.part\d+\s*=")
_X_KINDS = (b"tweet", b"tweets", b"community_tweet")
_PAGE_FILE = re.compile(r"(data|users|errors)_(\d*\.json)")
_INCLUDES = re.compile(rb'\s*\{\s*"(?:users|tweets|places|media|polls)"\s*:\s*\[')

Records = Iterator[tuple[list[bytes], list[int]]]


def is_part_of_a_set(file_name: str) -> bool:
    """Tell whether a file of this name may be read together with another."""
    return file_name in X_CONTEXT or any(p.fullmatch(file_name) for p in (X_POSTS, _PAGE_FILE))


def is_context(source: Source) -> bool:
    """Tell whether a file only describes the posts in another, and so is not read by itself."""
    if source.file_name in X_CONTEXT:
        return True
    if not (name := _PAGE_FILE.fullmatch(source.file_name)) or name[1] == "data":
        return False
    data = source.beside(f"data_{name[2]}")
    return bool(data and _includes(data))


def academic_page(source: Source) -> bytes | None:
    """Put academictwitteR's `data_` and `users_` files together again, as the page that X sent."""
    if not (includes := _includes(source)):
        return None
    try:
        posts, context = (msgspec.json.decode(_content(file)) for file in (source, includes))
        included = {key: _without_blanks(context.get(key, [])) for key in ("users", "tweets")}
        return msgspec.json.encode({"data": _without_blanks(posts), "includes": included})
    except (*DAMAGE, DecodeError, ValueError, RecursionError, AttributeError, TypeError):
        raise InputError(
            f"{source.name}: it or {includes.file_name} is damaged. Copy them again."
        ) from None


def _includes(data: Source) -> Source | None:
    name = _PAGE_FILE.fullmatch(data.file_name)
    users = data.beside(f"users_{name[2]}") if name and name[1] == "data" else None
    if not users or (data.size or 0) + (users.size or 0) > MAX_RECORD_BYTES:
        return None
    with opened(users) as stream:
        return users if _INCLUDES.match(next(stream.chunks())) else None


def _without_blanks(records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """R writes a missing list as {}."""
    return [{key: value for key, value in one.items() if value != {}} for one in records]


def _content(source: Source) -> bytes:
    with source.open() as file:
        return file.read(MAX_RECORD_BYTES)


def x_archive_records(source: Source, first: bytes, rest: Iterator[bytes]) -> Records:
    """Yield the posts of X's account archive as its API v1.1 gives them, with their author."""
    if not (script := X_SCRIPT.match(first)) or script[1] not in _X_KINDS:
        raise InputError(
            f"{source.name}: a part of X's archive that holds no posts. Name its folder."
        )
    account = next(_entries(source, "account.js", "account"), {})
    if not account.get("accountId"):
        raise InputError(
            f"{source.name}: X's archive names the author only in account.js, which must lie "
            "beside this file. Name the archive's folder or its zip file."
        )
    user = {
        "id_str": account["accountId"],
        "screen_name": account.get("username"),
        "location": _at(
            next(_entries(source, "profile.js", "profile"), {}), "description.location"
        ),
    }
    # A long post's whole text is kept apart, and only its time ties the two together.
    notes = {
        _second(note.get("createdAt")): text
        for note in _entries(source, "note-tweet.js", "noteTweet")
        if isinstance(text := _at(note, "core.text"), str)
    }
    for records, numbers in _script_records(first, rest):
        yield [_as_v1(record, user, notes) for record in records], numbers


def _as_v1(record: bytes, user: dict[str, Any], notes: dict[int, str]) -> bytes:
    if not (post := _entry(record, "tweet")):
        return record
    edits = _at(post, "edit_info.initial") or _at(post, "edit_info.edit.editControlInitial")
    post |= {"user": user, "edit_history": {"edit_tweet_ids": _at(edits, "editTweetIds")}}
    note = notes.get(_second(post.get("created_at"))) if notes else None
    # The posts of a thread share their second, so the words must agree as well.
    start = re.match(r"(?:@\w+ )*([^&…]{0,20})", str(post.get("full_text")))
    if note and start and start[1].partition("http")[0] in note:
        post["full_text"] = note
    return msgspec.json.encode(post)


def _script_records(first: bytes, rest: Iterator[bytes]) -> Records:
    for records, numbers in record_batches(chain([first.partition(b"=")[2]], rest)):
        yield (records[:-1], numbers[:-1]) if records[-1:] == [b";"] else (records, numbers)


def _entries(source: Source, file_name: str, key: str) -> Iterator[dict[str, Any]]:
    if file := source.beside(file_name):
        with opened(file) as stream:
            chunks = stream.chunks()
            for records, _ in _script_records(next(chunks), chunks):
                yield from (_entry(record, key) for record in records)


def _entry(record: bytes, key: str) -> dict[str, Any]:
    """Newer archives put each entry under a key. Empty if the entry is damaged."""
    try:
        entry = msgspec.json.decode(record)
    except DecodeError, ValueError, RecursionError:
        return {}
    entry = _at(entry, key) or entry
    return entry if isinstance(entry, dict) else {}


def _at(value: Any, path: str) -> Any:
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _second(time: Any) -> int:
    try:
        return int(seconds(str(time)) or 0)
    except UnreadableError:
        return 0
