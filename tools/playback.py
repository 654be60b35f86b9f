"""Plays posts through the embedded runner as if they were live, with the dashboard beside it."""

import asyncio
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from threading import Thread

import msgspec

from ..models.explain import Answer
from ..streams.engine import Engine
from ..streams.events import Event, Skip
from ..streams.summary import Series, Summary

REFRESH_SECONDS = 0.5
LONGEST_LULL_SECONDS = 2  # One post dated years early would otherwise hold up all the rest.

Batch = list[Event | Skip] | list[Event]


class Playback:
    """A monitor that shows the engine's last figures, so a page never waits for training."""

    def __init__(self, engine: Engine) -> None:
        self.ready = False
        self._engine = engine

    def summary(self) -> Summary:
        return self._summary

    def series(self) -> Series:
        return self._series

    def classify(self, text: str) -> Answer:
        return self._engine.classify(text)

    def refresh(self) -> Summary:
        self._summary, self._series = self._engine.summary(), self._engine.series()
        self.ready = True
        return self._summary

    def play(self, batches: Iterable[Batch], retrain_seconds: float) -> Iterator[Summary]:
        """Yield a summary twice a second, and a settled one at the end."""
        next_training, next_refresh = time.monotonic() + 1, 0.0
        for batch in batches:
            self._engine.add(batch)
            if time.monotonic() >= next_training:
                self._engine.retrain()
                next_training = time.monotonic() + retrain_seconds
            if time.monotonic() >= next_refresh:
                yield self.refresh()
                next_refresh = time.monotonic() + REFRESH_SECONDS
        self._engine.retrain()
        yield self.refresh()


@contextmanager
def dashboard(playback: Playback, host: str, port: int) -> Iterator[str]:
    """Serve from another thread, and give the address."""
    from ..streams.metrics import registry_of
    from ..streams.web import serve

    server = serve(playback, host, port, registry_of(playback))
    with ExitStack() as stack:
        loop = stack.enter_context(closing(asyncio.new_event_loop()))
        address = loop.run_until_complete(server.__aenter__())
        stack.callback(lambda: loop.run_until_complete(server.__aexit__(None, None, None)))
        (thread := Thread(target=loop.run_forever, daemon=True)).start()
        stack.callback(thread.join)
        stack.callback(loop.call_soon_threadsafe, loop.stop)
        yield address


def in_own_time(batches: Iterable[Batch], speed: float) -> Iterator[Batch]:
    """Sort an archive by its posts' times, on disk, and yield it `speed` times as fast."""
    with closing(sqlite3.connect("")) as store:
        store.execute("CREATE TABLE posts (time REAL, event BLOB)")
        for batch in batches:
            dated = [item for item in batch if _is_dated(item)]
            store.executemany(
                "INSERT INTO posts VALUES (?, ?)",
                ((event.time, msgspec.msgpack.encode(event)) for event in dated),  # pyright: ignore
            )
            yield [item for item in batch if not _is_dated(item)]
        due, previous, ready = time.monotonic(), float("inf"), []
        for posted, data in store.execute("SELECT * FROM posts ORDER BY time"):
            due += min(max(posted - previous, 0) / speed, LONGEST_LULL_SECONDS)
            if due > time.monotonic() + 0.1 or len(ready) >= 10_000:
                yield ready
                ready = []
                time.sleep(max(due - time.monotonic(), 0))
            previous = posted
            ready.append(msgspec.msgpack.decode(data, type=Event))
        yield ready


def _is_dated(item: Event | Skip) -> bool:
    return isinstance(item, Event) and item.time is not None
