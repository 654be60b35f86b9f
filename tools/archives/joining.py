"""Gives an archive's bare reposts their text. It starts work only when it meets one."""

import sqlite3
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from ...streams.ingest.events import Event, Skip
from ...streams.ingest.formats.fields import is_bare, unjoined
from .originals import Originals

PIPE_MEMORY = 200_000  # Records before a pipe's first bare repost that it can be joined to.
Batch = list[Event | Skip]


class Joiner:
    """Completes the reposts and deletes that only name a post, across all the files read."""

    def __init__(self) -> None:
        self._database: sqlite3.Connection | None = None
        self._originals: Originals | None = None
        self._files: list[tuple[Callable[[], Iterable[Batch]] | None, int]] = []
        self._piped: deque[Event | Skip] = deque(maxlen=PIPE_MEMORY)

    @property
    def repeats(self) -> int:
        """How many reposts were given out again because their original was edited."""
        return self._originals.repeats if self._originals else 0

    @property
    def started(self) -> bool:
        """Whether it has met a bare event, and so needs to see every post."""
        return self._originals is not None

    def begin_file(self, read_again: Callable[[], Iterable[Batch]] | None) -> None:
        """Start the next file. `read_again` reads it from the start, if that can be done."""
        self._files.append((read_again, 0))

    def join(self, batch: Batch) -> Batch:
        """Return the batch's complete events, and any earlier ones that it completes."""
        bare = [item for item in batch if type(item) is Event and not item.text and is_bare(item)]
        if not (bare or self._originals):
            read_again, count = self._files[-1]
            self._files[-1] = read_again, count + 1
            if not read_again:
                self._piped.extend(batch)
            return batch
        self._originals = self._originals or self._catch_up()
        whole = [item for item in batch if type(item) is Skip or item.text or not is_bare(item)]  # pyright: ignore
        return [*whole, *self._originals.join(_posts(whole), bare)]

    def unjoined(self) -> Iterator[Batch]:
        """Yield a skip for each event whose original never came."""
        skips = map(unjoined, self._originals.waiting() if self._originals else ())
        while batch := list(islice(skips, 5000)):
            yield [*batch]

    def close(self) -> None:
        """Discard the temporary index."""
        if self._database:
            self._database.close()

    def _catch_up(self) -> Originals:
        # With no name, SQLite spills to a private file that cannot outlive the process.
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -200000")
        originals = Originals(self._database)
        originals.join(_posts(self._piped), [])
        self._piped.clear()
        for read_again, count in self._files:
            for batch in islice(read_again() if read_again else (), count):
                originals.join(_posts(batch), [])
        return originals


def _posts(items: Iterable[Event | Skip]) -> list[Event]:
    return [item for item in items if type(item) is Event and item.kind == "post"]
