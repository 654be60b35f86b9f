"""Joins reposts and deletes that only name a post to that post, whichever comes first."""

import sqlite3
from collections.abc import Iterable, Sequence

import msgspec
import xxhash
from msgspec.structs import replace

from ...streams.ingest.events import Event

# Ids are long and random, so the indexes hold their hashes, and stay small enough to cache.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS originals (
    number INTEGER PRIMARY KEY AUTOINCREMENT, key INTEGER, version INTEGER,
    author TEXT, handle TEXT, text TEXT, lang TEXT, seen REAL);
CREATE INDEX IF NOT EXISTS originals_by_key ON originals (key);
CREATE TABLE IF NOT EXISTS bare (
    number INTEGER PRIMARY KEY AUTOINCREMENT, key INTEGER, version INTEGER, event BLOB, seen REAL);
CREATE INDEX IF NOT EXISTS bare_by_key ON bare (key);
"""
_PAIRS = """
SELECT b.number, b.version, b.event, o.version, o.author, o.handle, o.text, o.lang
FROM {} CROSS JOIN {} USING (key) WHERE {}.number > ? AND o.version > b.version
"""
_OF_NEW_ORIGINALS = _PAIRS.format("originals o", "bare b", "o")
_OF_NEW_BARE = _PAIRS.format("bare b", "originals o", "b")
_WAITING = -1  # In place of the version of the original that was joined.

_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(Event).decode


def key(id: str) -> int:
    """Return the hash by which the database indexes an id."""
    return xxhash.xxh3_64_intdigest(id.encode()) >> 1


class Originals:
    """Remembers posts in SQLite, to complete the events that only name one.

    The caller owns the database and its transactions.
    """

    def __init__(self, database: sqlite3.Connection) -> None:
        self.repeats = 0  # Reposts given out again because their original was edited.
        self._database = database
        database.executescript(_SCHEMA)

    def join(self, posts: Iterable[Event], bare: Sequence[Event], now: float = 0) -> list[Event]:
        """Remember both, and return the events, new or waiting, that are now complete."""
        run = self._database.execute
        last_original, last_bare = (
            run(f"SELECT coalesce(max(number), 0) FROM {table}").fetchone()[0]
            for table in ("originals", "bare")
        )
        self._database.executemany(
            "INSERT INTO originals VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            [(key(p.id), p.version, p.author, p.handle, p.text, p.lang, now) for p in posts],
        )
        pairs = run(_OF_NEW_ORIGINALS, [last_original]).fetchall()
        self._database.executemany(
            "INSERT INTO bare VALUES (NULL, ?, ?, ?, ?)",
            [(key(event.repost_of or event.id), _WAITING, _encode(event), now) for event in bare],
        )
        pairs += run(_OF_NEW_BARE, [last_bare]).fetchall()
        latest = {pair[0]: pair for pair in sorted(pairs, key=lambda pair: (pair[0], pair[3]))}
        self._database.executemany(
            "UPDATE bare SET version = ? WHERE number = ?",
            [(pair[3], number) for number, pair in latest.items()],
        )
        self.repeats += sum(pair[1] != _WAITING for pair in latest.values())
        return [_completed(_decode(pair[2]), *pair[3:]) for pair in latest.values()]

    def forget(self, keys: Iterable[int]) -> None:
        """Drop the posts whose ids have these keys."""
        self._database.executemany("DELETE FROM originals WHERE key = ?", [[key] for key in keys])

    def expire(self, waiting_before: float, before: float) -> None:
        """Drop what was seen before `before`, and events still waiting from `waiting_before`."""
        run = self._database.execute
        run("DELETE FROM originals WHERE seen < ?", [before])
        run(
            "DELETE FROM bare WHERE seen < iif(version = ?, ?, ?)",
            [_WAITING, waiting_before, before],
        )

    def waiting(self) -> Iterable[Event]:
        """Yield the events whose post has not come."""
        rows = self._database.execute("SELECT event FROM bare WHERE version = ?", [_WAITING])
        return (_decode(event) for (event,) in rows)


def _completed(event: Event, version: int, author: str, handle: str, text: str, lang: str) -> Event:
    if event.kind == "delete":
        return replace(event, author=author)
    return replace(
        event,
        text=text or " ",  # The original may be a picture, and this must not look bare again.
        lang=event.lang or lang,
        version=max(event.version, version),
        repost_handle=handle or event.repost_handle or author,
    )
