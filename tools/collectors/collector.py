"""Runs a source. Reading and delivering meet only in the outbox, so neither stops the other."""

import asyncio
import random
import sqlite3
import sys
import time
from collections import Counter
from contextlib import aclosing, suppress

import aiohttp

from ...models.campaign.schema import Campaign
from ...models.primitives.errors import FactionwatchError, InputError
from ...models.primitives.times import iso_time
from ...streams.ingest.events import Skip
from ..kafka.event_producer import wire_lines
from .forgetting import Requests, erase
from .history import fetch_history
from .memory import Memory
from .outbox import Outbox
from .relevance import Relevance
from .sinks import FileSink, TopicSink
from .source import NETWORK_FAULTS, Heard, RetryError, Source

FIRST_WAIT, LONGEST_WAIT = 0.25, 30.0
TICK_SECONDS = 0.25
REPORT_SECONDS = 60
FORGET_SECONDS = 1
_BATCH = 10_000


class Collector:
    """Forwards a live source's relevant events to a sink, through an outbox on disk."""

    def __init__(
        self,
        source: Source,
        campaign: Campaign,
        state: sqlite3.Connection,
        sink: TopicSink | FileSink,
        requests: Requests | None = None,
        since: float | None = None,
    ) -> None:
        self._requests = requests
        self._source = source
        self._campaign = campaign
        self._sink = sink
        self._outbox = Outbox(state)
        self._memory = Memory(state, Relevance(campaign), source.has_bare_reposts)
        self._frames: list[bytes] = []
        self._deadline: asyncio.Timeout | None = None
        self._counts: Counter[str] = Counter()
        self._skipped: Counter[str] = Counter()
        source.resume(self._outbox.acknowledged(), self._outbox.written())
        if since is not None and source.position.time is None:
            source.start_from(since)
        elif since is not None:
            self._say("Going on from the saved state: --since applies only to the first start.")

    async def run(self, stop: asyncio.Event) -> None:
        """Collect until `stop` is set, and then try once more to deliver what is waiting."""
        ended = asyncio.Event()
        delivering = asyncio.create_task(self._deliver(ended))
        history = fetch_history(self._source, self._forward, self._say)
        works = self._listen(), history, self._tick(), self._forget(), stop.wait()
        others = [asyncio.create_task(work) for work in works]
        done, _ = await asyncio.wait([delivering, *others], return_when=asyncio.FIRST_COMPLETED)
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)
        ended.set()
        await delivering
        self._report()
        for task in done:
            task.result()

    async def _listen(self) -> None:
        wait = FIRST_WAIT
        async with self._source.session() as session:
            while True:
                started, asked, cause = time.monotonic(), 0.0, "the server closed the connection"
                try:
                    await self._connection(session)
                except RetryError as error:
                    cause, asked = str(error), error.wait
                except TimeoutError:
                    cause = f"silent for {self._source.idle_seconds:g} s"
                except NETWORK_FAULTS as error:
                    cause = str(error) or type(error).__name__
                except InputError as error:
                    raise InputError(self._without_token(str(error))) from None
                finally:
                    self._deadline = None
                    self._take_frames()
                # A connection that opens and drops at once must not reset the back-off.
                wait = FIRST_WAIT if time.monotonic() - started > 2 * LONGEST_WAIT else wait
                pause = max(asked, wait * random.uniform(0.8, 1))
                self._say(f"{self._source.name}: {cause}. Trying again in {pause:.1f} s.")
                await asyncio.sleep(pause)
                wait = min(2 * wait, LONGEST_WAIT)

    async def _connection(self, session: aiohttp.ClientSession) -> None:
        async with (
            asyncio.timeout(self._source.idle_seconds) as self._deadline,
            aclosing(self._source.frames(session)) as frames,
        ):
            self._frames.append(await anext(frames))
            self._say(f"Connected to {self._source.name}.")
            async for frame in frames:
                self._frames.append(frame)
                if len(self._frames) >= _BATCH or len(frame) > 2**16:
                    self._take_frames()

    def _take_frames(self) -> None:
        frames, self._frames = self._frames, []
        if not frames:
            return
        if self._deadline and not self._deadline.expired():
            self._deadline.reschedule(asyncio.get_running_loop().time() + self._source.idle_seconds)
        self._forward(self._source.read(frames, time.time()))

    def _forward(self, heard: Heard) -> None:
        events = self._memory.select(heard, self._stream_time())
        self._outbox.add(wire_lines(events), self._source.position)
        self._counts["read"] += len(heard.items)
        self._skipped.update(
            item.reason
            for item in heard.items
            if type(item) is Skip and item.reason != "not_a_post"
        )
        for event in events:
            if event.kind == "gap":
                self._say(f"{event.text}, from {iso_time(event.time or 0)}.")

    def _stream_time(self) -> float:
        """Behind the clock while catching up, so that nothing expires before its turn."""
        return min(self._source.position.time or 0, time.time())

    async def _tick(self) -> None:
        reported = time.monotonic()
        while True:
            await asyncio.sleep(TICK_SECONDS)
            self._take_frames()
            if time.monotonic() - reported > REPORT_SECONDS:
                reported = time.monotonic()
                self._memory.expire(self._stream_time(), self._campaign.expire_days)
                self._report()

    async def _forget(self) -> None:
        while True:
            if self._requests:
                accounts, files = await asyncio.to_thread(self._requests.poll)
                if erased := erase(self._memory, self._outbox, accounts):
                    self._say(f"Erased {erased:,} account(s), as `forget` asked.")
                for file in files:
                    file.unlink()
            await asyncio.sleep(FORGET_SECONDS)

    async def _deliver(self, ended: asyncio.Event) -> None:
        while True:
            last_try = ended.is_set()
            number, lines = self._outbox.oldest()
            try:
                if lines:
                    await asyncio.to_thread(self._sink.deliver, lines)
            except FactionwatchError as error:
                self._say(f"{error} The events wait on disk.")
                if ended.is_set():
                    return
            else:
                self._outbox.acknowledge(number)
                self._counts["delivered"] += len(lines)
                if lines:
                    continue
            if last_try:
                return
            with suppress(TimeoutError):
                await asyncio.wait_for(ended.wait(), TICK_SECONDS)

    def _report(self) -> None:
        skipped = ", ".join(f"{reason} {count:,}" for reason, count in self._skipped.items())
        counts = f"Read {self._counts['read']:,} events, forwarded {self._counts['delivered']:,}"
        self._say(f"{counts}{f'; skipped: {skipped}' if skipped else ''}.")

    def _say(self, message: str) -> None:
        print(self._without_token(message), file=sys.stderr)

    def _without_token(self, message: str) -> str:
        """A server's error may repeat the request."""
        return message.replace(self._source.token, "…") if self._source.token else message
