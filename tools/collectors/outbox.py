"""A collector's state on disk: events not yet acknowledged, and the cursor of those that are."""

import sqlite3
from collections.abc import Callable
from pathlib import Path

import msgspec

from ...models.primitives.errors import InputError
from .source import Position

FORMAT = 1
_SCHEMA = f"""
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = TRUNCATE;
PRAGMA secure_delete = ON;
PRAGMA cache_size = -64000;
PRAGMA user_version = {FORMAT};
CREATE TABLE IF NOT EXISTS outbox (
    number INTEGER PRIMARY KEY AUTOINCREMENT, lines BLOB, position BLOB);
CREATE TABLE IF NOT EXISTS acknowledged (only INTEGER PRIMARY KEY, position BLOB);
"""
_DELIVERY_BYTES = 4 * 2**20


class StateInUseError(InputError):
    """Says that a running collector has the state."""


def open_state(path: Path) -> sqlite3.Connection:
    """Open a collector's state for it alone. The file holds posts' text, so it is private."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode=0o600)
    database = sqlite3.connect(path, timeout=1)
    try:
        if database.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
            raise sqlite3.DatabaseError("a newer factionwatch wrote it")
        database.executescript(_SCHEMA)
    except sqlite3.DatabaseError as error:
        database.close()
        in_use = "locked" in str(error)
        cause = "another collector is using it" if in_use else error
        kind = StateInUseError if in_use else InputError
        raise kind(f"Cannot use {path}: {cause}. Name another folder with --state.") from None
    return database


class Outbox:
    """Keeps events on disk from when they are read until the sink has them."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def acknowledged(self) -> Position | None:
        """Return the position after the last event that the sink has."""
        return self._position("SELECT position FROM acknowledged")

    def written(self) -> Position | None:
        """Return the position after the last event that waits here."""
        return self._position("SELECT position FROM outbox ORDER BY number DESC LIMIT 1")

    def _position(self, query: str) -> Position | None:
        row = self._database.execute(query).fetchone()
        position = msgspec.json.decode(row[0], type=Position) if row else Position()
        return None if position.time is None else position

    def add(self, lines: list[bytes], position: Position) -> None:
        """Queue encoded events, with the source's position after them.

        This commits the open transaction, so that what is remembered as forwarded is never lost.
        """
        row = b"\n".join(lines), msgspec.json.encode(position)
        self._database.execute("INSERT INTO outbox VALUES (NULL, ?, ?)", row)
        self._database.commit()

    def oldest(self) -> tuple[int, list[bytes]]:
        """Return some lines to deliver, and the number to acknowledge them by, or 0 for none."""
        last, size, lines = 0, 0, []
        for last, joined in self._database.execute("SELECT number, lines FROM outbox"):  # noqa: B007
            lines += joined.split(b"\n") if joined else []
            if (size := size + len(joined)) > _DELIVERY_BYTES:
                break
        return last, lines

    def drop(self, unwanted: Callable[[bytes], bool]) -> None:
        """Remove the waiting lines that are unwanted, and commit the open transaction."""
        run = self._database.execute
        for (number,) in run("SELECT number FROM outbox WHERE length(lines)").fetchall():
            (joined,) = run("SELECT lines FROM outbox WHERE number = ?", [number]).fetchone()
            kept = b"\n".join(line for line in joined.split(b"\n") if not unwanted(line))
            if kept != joined:
                run("UPDATE outbox SET lines = ? WHERE number = ?", [kept, number])
        self._database.commit()

    def acknowledge(self, number: int) -> None:
        """Drop the events up to this number, which the sink now has."""
        run = self._database.execute
        run("REPLACE INTO acknowledged SELECT 1, position FROM outbox WHERE number = ?", [number])
        run("DELETE FROM outbox WHERE number <= ?", [number])
        self._database.commit()
