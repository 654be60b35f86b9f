"""Recognises each JSON record's format, and turns it into events."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Any

import msgspec
from msgspec import DecodeError

from ..events import Event, Skip
from . import (
    bluesky,
    bluesky_feeds,
    gnip,
    mastodon,
    outbox,
    plain,
    telegram,
    x_compliance,
    x_scrapers,
    x_v1,
    x_v2,
    x_web,
)
from .base import Format
from .columns import find_columns
from .fields import MAX_RECORD_BYTES, Reading, UnreadableError, not_a_post
from .objects import ObjectReader
from .rows import Options
from .wrappers import unwrapped

_PLATFORMS: tuple[type[Format], ...] = (
    bluesky.JetstreamV1,
    bluesky.JetstreamV2,
    x_scrapers.Snscrape,
    x_web.Zeeschuimer,
    x_v1.Post,
    x_v1.Notice,
    x_scrapers.Twitter4J,
    x_v2.Page,
    x_v2.Flattened,
    x_compliance.ComplianceResult,
    mastodon.Status,
    mastodon.StreamMessage,
    bluesky_feeds.FeedItem,
    bluesky_feeds.PostView,
    outbox.Activity,
    gnip.Activity,
    telegram.Chat,
    telegram.Export,
)
_MARKS = {mark for format in _PLATFORMS for mark in format.marks}
_LOOSE = (plain.PlainPost, x_v2.Flattened, x_scrapers.Snscrape)  # A misfit may still be a row.
_LISTS = (
    "statuses", "posts", "tweets", "data", "results", "items", "records", "feed", "orderedItems",
    "Items",
)  # fmt: skip
_SURROGATE = re.compile("[\ud800-\udfff]")
_FAILURES = (ValueError, RecursionError, UnreadableError, DecodeError)
_TOO_LARGE = f"the record is larger than {MAX_RECORD_BYTES // 2**20} MiB: save one post to a line"
_plain_lines = msgspec.json.Decoder(plain.PlainPost).decode_lines


@cache
def _parser(format: type[Format]) -> Any:
    return msgspec.json.Decoder(format).decode


class Decoder:
    """Turns one source's JSON records into events, whichever format each is in."""

    def __init__(self, options: Options) -> None:
        self._objects = ObjectReader(options)
        self._described = bool(options.columns)
        # A name such as payload.text reaches through its wrapper, which must then stay on.
        self._named_within = {n.partition(".")[0] for n in options.columns.values() if "." in n}
        # A user who names the text's column, or the like, knows better than any format.
        platforms = _PLATFORMS if options.columns.keys() <= {"label", "location"} else ()
        self._plain = () if self._described else (plain.PlainPost,)
        self._formats = (*self._plain, *platforms)
        self._parse: Any = None

    @property
    def settled(self) -> bool:
        """Whether a new decoder that expects ids would read the next records as this one would."""
        return self._objects.settled

    def decode(
        self, records: Iterable[bytes], name: str = "", numbers: Iterable[int] = range(2**62)
    ) -> list[Event | Skip]:
        """Return the events and skips of the records, in order.

        A skip's `where` is the name and the record's number. Blank lines yield nothing.
        """
        items: list[Event | Skip] = []
        append = items.append
        for record, number in zip(records, numbers, strict=False):
            reading = self.like_the_last(record)
            if type(reading) is Event:
                append(reading)
                continue
            if reading is None:
                reading = self._recognise(record)
            for item in reading if isinstance(reading, list) else (reading,):
                if type(item) is Skip and item.broken:
                    item.where = f"{name}:{number}" if name else ""
                    item.raw = record
                append(item)
        return items

    def all_plain(self, lines: bytes, count: int) -> list[Event | Skip] | None:
        """Read this many lines in one call if each is a plain post, or else return None."""
        if not self._plain or len(lines) > MAX_RECORD_BYTES:
            return None
        try:
            posts: Any = plain.read_all(_plain_lines(lines))
        except _FAILURES:
            return None
        if len(posts) != count or not all(posts):
            return None
        self._objects.expect_ids()
        return posts

    def like_the_last(self, record: bytes) -> Reading | None:
        """Read a record quickly if it has the format of the one before, or else return None."""
        if self._parse is None or len(record) > MAX_RECORD_BYTES:
            return None
        try:
            return self._parse(record).read()
        except _FAILURES:
            return None

    def finish(self) -> None:
        """Check the source at its end: raise UnreadableError if a named column never came."""
        self._objects.check_named_columns()

    def _recognise(self, record: bytes) -> Reading:
        if len(record) > MAX_RECORD_BYTES:
            return Skip("too_large", _TOO_LARGE)
        if not record.strip():
            return []
        try:
            try:
                value = msgspec.json.decode(record)
            except DecodeError, UnicodeDecodeError:
                record = _repaired(record)
                value = msgspec.json.decode(record)
            return self._read(value, record)
        except UnicodeDecodeError:
            return self._read_around_bad_bytes(record)
        except RecursionError:
            return Skip("too_deep", "the record is nested too deeply")
        except (ValueError, DecodeError) as error:
            cause = error.msg if isinstance(error, json.JSONDecodeError) else "Number out of range"
            return Skip("bad_json", f"not JSON, or cut short ({cause.removesuffix(' at')})")

    def _read(self, value: Any, record: bytes | None = None) -> Reading:
        try:
            if isinstance(value, dict):
                return self._read_object(value, record or msgspec.json.encode(value))
        except UnreadableError as error:
            return error.skip()
        if not isinstance(value, list):
            return Skip("unknown_layout", "a JSON value that is not an object")
        if not any(isinstance(member, dict) for member in value):
            return Skip("unknown_layout", "a list of no objects") if value else not_a_post("[]")
        readings = [self._read(member) for member in value]
        return [item for one in readings for item in (one if isinstance(one, list) else [one])]

    def _read_object(self, value: dict[str, Any], record: bytes) -> Reading:
        if (
            self._named_within.isdisjoint(value)
            and (inner := unwrapped(value, record)) is not value
        ):
            return self._read(inner)
        formats = self._formats if not _MARKS.isdisjoint(value) else self._plain
        for format in formats:
            if not format.recognises(value):
                continue
            try:
                reading = _parser(format)(record).read()
            except DecodeError as error:
                if format in _LOOSE:
                    continue
                return Skip("bad_field", str(error)[:200])
            if reading is None:
                continue
            self._objects.expect_ids()
            if not self._described:
                self._parse = _parser(format)
            else:
                self._objects.describe(reading, value)
            return reading
        self._parse = None
        try:
            return self._objects.read(value)
        except UnreadableError as error:
            if error.args[0] != "unknown_layout":
                raise
            if x_v1.is_other_notice(value) or x_v2.is_empty_page(value):
                return not_a_post("a notice from X that holds no post")
            for key in _LISTS:
                if isinstance(value.get(key), list):
                    return self._read(value[key])
            if key := next((key for key in value if _lists_texts(value[key])), None):
                detail = f"the posts seem to be listed under {key[:40]!r}: save one post to a line"
                return Skip("unknown_layout", detail)
            raise

    def _read_around_bad_bytes(self, record: bytes) -> Reading:
        # A parser does not look inside the fields that it skips, whichever is tried first.
        for format in () if self._described else self._formats:
            with suppress(*_FAILURES):
                if (reading := _parser(format)(record).read()) is not None:
                    return reading
        return Skip("bad_encoding", "the text is not UTF-8: name its encoding with --encoding")


def _lists_texts(value: Any) -> bool:
    """No --column reaches into a list, so none should be suggested for one."""
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict) and find_columns(list(first), {}).keys() >= {"text", "author"}


def _repaired(record: bytes) -> bytes:
    """Accept what other programs write: half an emoji, NaN, raw control characters, a BOM."""
    value = json.loads(record, strict=False, parse_constant=lambda _: None)
    return _SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)).encode()
