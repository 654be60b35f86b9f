"""Plays posts through the embedded runner as if they were live, with the dashboard beside it."""

import asyncio
import time
from collections.abc import Coroutine, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from threading import Thread
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from ...models.discovery.explain import Answer
from ...models.primitives.times import iso_time
from ...streams.ingest.events import Event, Skip
from ...streams.results.cluster_view import RATE_SECONDS
from ...streams.results.monitor import Monitor
from ...streams.results.shares import Series
from ...streams.results.summary import Summary
from ...streams.throttle import Throttle

if TYPE_CHECKING:
    from ...streams.engine import Engine

REFRESH_SECONDS = 0.5


class Snapshot:
    """A monitor that shows another's figures as last fetched, so a page never waits for them."""

    def __init__(self, monitor: Monitor) -> None:
        self.ready = self._playing = False
        self._monitor = monitor

    def summary(self) -> Summary:
        """Give the last summary, at the present time."""
        now, stream = time.time(), replace(self._summary.stream, playing=self._playing)
        if now > self._refreshed + RATE_SECONDS:
            stream = replace(stream, posts_per_second=0.0)
        return replace(self._summary, time=iso_time(now), stream=stream)

    def series(self) -> Series:
        """Give the last series."""
        return self._series

    def classify(self, text: str) -> Answer:
        """Give one text's faction and the reasons."""
        return self._monitor.classify(text)

    def refresh(self) -> Summary:
        """Fetch the figures again."""
        self._summary, self._series = self._monitor.summary(), self._monitor.series()
        self._refreshed, self.ready = time.time(), True
        return self._summary


class Playback(Snapshot):
    """Feeds an engine as if its posts were live, retraining and refreshing as it goes."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._engine = engine

    def play(
        self, batches: Iterable[Sequence[Event | Skip]], retrain_seconds: float
    ) -> Iterator[Summary]:
        """Yield a summary twice a second, and a settled one at the end."""
        training, refreshing = Throttle(retrain_seconds, 0.3), Throttle(REFRESH_SECONDS, 0.3)
        self._playing = True
        for batch in batches:
            self._engine.add(batch)
            if training.due:
                with training.doing():
                    self._engine.retrain()
            if refreshing.due:
                with refreshing.doing():
                    self.refresh()
                yield self._summary
        self._engine.check_sheets()
        self._engine.retrain()
        last, self._playing = self.refresh(), False
        yield last


@contextmanager
def dashboard(monitor: Monitor, host: str, port: int) -> Iterator[str]:
    """Serve the dashboard from another thread, and give the address."""
    from ...streams.results.metrics import registry_of
    from ...streams.web import serve

    server = serve(monitor, host, port, registry_of(monitor))
    with ExitStack() as stack:
        loop = stack.enter_context(closing(asyncio.new_event_loop()))
        (thread := Thread(target=loop.run_forever, daemon=True)).start()
        stack.callback(thread.join)
        stack.callback(loop.call_soon_threadsafe, loop.stop)

        # All of it runs in that thread, since a notebook's own thread has a loop already.
        def finish(step: Coroutine[Any, Any, Any]) -> Any:
            return asyncio.run_coroutine_threadsafe(step, loop).result()

        address = finish(server.__aenter__())
        stack.callback(lambda: finish(server.__aexit__(None, None, None)))
        yield address
