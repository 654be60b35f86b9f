"""Plays posts through the embedded runner as if they were live, with the dashboard beside it."""

import asyncio
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from threading import Thread

from msgspec.structs import replace

from ...models.discovery.explain import Answer
from ...streams.engine import Engine
from ...streams.ingest.events import Event, Skip
from ...streams.results.cluster_view import RATE_SECONDS
from ...streams.results.shares import Series
from ...streams.results.summary import Summary
from ...streams.results.times import iso_time
from ...streams.throttle import Throttle

REFRESH_SECONDS = 0.5


class Playback:
    """A monitor that shows the engine's last figures, so a page never waits for training."""

    def __init__(self, engine: Engine) -> None:
        self.ready = False
        self._engine = engine

    def summary(self) -> Summary:
        now, stream = time.time(), self._summary.stream
        if now > self._refreshed + RATE_SECONDS:
            stream = replace(stream, posts_per_second=0.0)
        return replace(self._summary, time=iso_time(now), stream=stream)

    def series(self) -> Series:
        return self._series

    def classify(self, text: str) -> Answer:
        return self._engine.classify(text)

    def refresh(self) -> Summary:
        self._summary, self._series = self._engine.summary(), self._engine.series()
        self._refreshed, self.ready = time.time(), True
        return self._summary

    def play(
        self, batches: Iterable[Sequence[Event | Skip]], retrain_seconds: float
    ) -> Iterator[Summary]:
        """Yield a summary twice a second, and a settled one at the end."""
        training, refreshing = Throttle(retrain_seconds, 0.3), Throttle(REFRESH_SECONDS, 0.3)
        for batch in batches:
            self._engine.add(batch)
            if training.due:
                with training.doing():
                    self._engine.retrain()
            if refreshing.due:
                with refreshing.doing():
                    self.refresh()
                yield self._summary
        self._engine.retrain()
        yield self.refresh()


@contextmanager
def dashboard(playback: Playback, host: str, port: int) -> Iterator[str]:
    """Serve from another thread, and give the address."""
    from ...streams.results.metrics import registry_of
    from ...streams.web import serve

    server = serve(playback, host, port, registry_of(playback))
    with ExitStack() as stack:
        loop = stack.enter_context(closing(asyncio.new_event_loop()))
        address = loop.run_until_complete(server.__aenter__())
        stack.callback(lambda: loop.run_until_complete(server.__aexit__(None, None, None)))
        (thread := Thread(target=loop.run_forever, daemon=True)).start()
        stack.callback(thread.join)
        stack.callback(loop.call_soon_threadsafe, loop.stop)
        yield address
