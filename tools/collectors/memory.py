"""What a collector has forwarded, so that it can pass on whatever later concerns those posts."""

import math
import sqlite3
from collections.abc import Callable, Iterable
from itertools import groupby

import msgspec

from ...streams.ingest.events import Event
from ...streams.ingest.formats.fields import is_bare
from ..archives.originals import Originals, key
from .source import Heard, Item, Takedown

OUT_OF_ORDER_SECONDS = 600  # How long a repost or a delete waits for its post.
TEXT_SECONDS = 7 * 86400  # How long a post's text is kept for its reposts.

_SCHEMA = """
CREATE TABLE IF NOT EXISTS forwarded (
    name INTEGER PRIMARY KEY, account INTEGER, id TEXT, author TEXT, version INTEGER, seen REAL);
CREATE INDEX IF NOT EXISTS forwarded_by_account ON forwarded (account);
CREATE INDEX IF NOT EXISTS forwarded_by_age ON forwarded (seen);
CREATE TABLE IF NOT EXISTS gone (name INTEGER PRIMARY KEY, until REAL);
"""


class Memory:
    """Chooses the events to forward, by the campaign and by what was forwarded before.

    The caller commits, together with the events that `select` returned.
    """

    def __init__(
        self, database: sqlite3.Connection, relevant: Callable[[Event], bool], keep_text: bool
    ) -> None:
        database.executescript(_SCHEMA)
        self._run = database.execute
        self._originals = Originals(database)
        self._relevant = relevant
        self._keep_text = keep_text
        forgotten = self._run("SELECT name FROM gone WHERE until = ?", [math.inf])
        self._forgotten: set[int] = {name for (name,) in forgotten}

    def select(self, heard: Heard, now: float) -> list[Event]:
        """Return the events to forward. One that is delivered again is not returned again."""
        chosen: list[Event] = []
        # A takedown removes the posts before it, and spares those after it.
        for _, run in groupby(heard.items, lambda item: type(item) is Takedown):
            chosen += self._select(run, heard, now)
        return chosen

    def _select(self, items: Iterable[Item], heard: Heard, now: float) -> list[Event]:
        posts, bare, others = [], [], []
        for event in items:
            if type(event) is Takedown:
                others += self._deletes(event, now)
            if type(event) is not Event:
                continue
            if event.kind != "post":
                others.append(event)
            elif is_bare(event):
                bare += [] if account_key(event.author) in self._forgotten else [event]
            # An edit may remove the very words that matched.
            elif self._relevant(event) or (event.version and self._was_forwarded(event, heard)):
                posts.append(event)
        chosen = [post for post in posts if self._admit(post, heard, now)]
        if self._keep_text:
            reposts = self._originals.join(chosen, bare, now)
            chosen += [repost for repost in reposts if self._admit(repost, heard, now)]
        for event in others:
            chosen += [event] if event.kind == "gap" else self._take_back(event, now)
        return chosen

    def forget(self, accounts: set[int]) -> set[int]:
        """Erase the accounts with these keys and refuse them for ever. Return the new ones."""
        if not (accounts := accounts - self._forgotten):
            return accounts
        self._forgotten |= accounts
        for account in accounts:
            self._run("REPLACE INTO gone VALUES (?, ?)", [account, math.inf])
            self._run("DELETE FROM forwarded WHERE account = ?", [account])
        # Both tables are `Originals`'s, which has no index by author.
        for table, column, author_of in (
            ("originals", "author", str),
            ("bare", "event", author_in),
        ):
            rows = self._run(f"SELECT number, {column} FROM {table}")
            for number in [n for n, value in rows if account_key(author_of(value)) in accounts]:
                self._run(f"DELETE FROM {table} WHERE number = ?", [number])
        return accounts

    def expire(self, now: float, days: float) -> None:
        """Drop what has been remembered for as long as it is of use."""
        self._originals.expire(now - OUT_OF_ORDER_SECONDS, now - min(TEXT_SECONDS, days * 86400))
        self._run("DELETE FROM gone WHERE until < ?", [now])
        self._run("DELETE FROM forwarded WHERE seen < ?", [now - days * 86400])

    def _was_forwarded(self, post: Event, heard: Heard) -> bool:
        name = key(heard.aliases.get(post.id, post.id))
        return bool(self._run("SELECT 1 FROM forwarded WHERE name = ?", [name]).fetchone())

    def _admit(self, post: Event, heard: Heard, now: float) -> bool:
        name, account = key(heard.aliases.get(post.id, post.id)), account_key(post.author)
        if self._run("SELECT 1 FROM gone WHERE name IN (?, ?)", [name, account]).fetchone():
            return False
        changed = self._run(
            "INSERT INTO forwarded VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (name) "
            "DO UPDATE SET version = excluded.version WHERE excluded.version > version",
            [name, account, post.id, post.author, post.version, now],
        )
        return changed.rowcount > 0

    def _deletes(self, takedown: Takedown, now: float) -> list[Event]:
        # Read again after a reconnection, it must not remove the posts that came since.
        name = key(f"takedown {takedown.author} {takedown.time}")
        noted = self._run("INSERT OR IGNORE INTO gone VALUES (?, ?)", [name, now + TEXT_SECONDS])
        if not noted.rowcount:
            return []
        ids = self._run(
            "SELECT id FROM forwarded WHERE account = ?", [account_key(takedown.author)]
        )
        return [Event("delete", id, takedown.author, time=takedown.time) for (id,) in ids]

    def _take_back(self, event: Event, now: float) -> list[Event]:
        closing = event.kind == "close"
        column, name = (
            ("account", account_key(event.author)) if closing else ("name", key(event.id))
        )
        posts = self._run(f"SELECT id, author FROM forwarded WHERE {column} = ?", [name]).fetchall()
        # What was forwarded could come again for as long as its original is kept.
        until = now + (TEXT_SECONDS if posts else OUT_OF_ORDER_SECONDS)
        self._run("INSERT OR IGNORE INTO gone VALUES (?, ?)", [name, until])
        if not posts:
            return []
        self._run(f"DELETE FROM forwarded WHERE {column} = ?", [name])
        self._originals.forget(key(id) for id, _ in posts)
        return [event if closing else Event("delete", *posts[0], time=event.time)]


def account_key(author: str) -> int:
    """Return the hash by which a collector knows an account."""
    return key(f"account {author}")


class _Authored(msgspec.Struct):
    """Reads the author alone from an encoded event."""

    author: str = ""


def author_in(event: bytes) -> str:
    """Return the author of an event that is encoded as JSON."""
    return msgspec.json.decode(event, type=_Authored).author
