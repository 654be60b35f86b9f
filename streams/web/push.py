"""Pushes the figures to every open socket. They are computed once, and only while one is open."""

import asyncio
import gzip
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cached_property

import msgspec
from aiohttp import WSCloseCode, WSMsgType, web

from ..pages.view import Choices
from ..results.monitor import Monitor
from ..results.shares import Series
from ..results.summary import Summary
from .live_page import LivePage

SUMMARY_SECONDS = 1.0
SERIES_SECONDS = 2.0
_SERIES_CPU_SHARE = 0.01  # A long trend is fetched less often, so that it does not slow the stream.

Send = Callable[[web.WebSocketResponse], Awaitable[None]]


class _Trend:
    """A series, which is compressed once, and only if a program asks for it."""

    def __init__(self, series: Series) -> None:
        self.series = series

    @cached_property
    def frame(self) -> bytes:
        return gzip.compress(msgspec.json.encode(self.series), compresslevel=1)


class Push:
    """Sends programs the figures, and dashboards their sections, over WebSockets."""

    def __init__(self, monitor: Monitor, has_figures: Callable[[], bool]) -> None:
        self._has_figures = has_figures
        self._monitor = monitor
        self._sockets: dict[web.WebSocketResponse, tuple[asyncio.Event, Choices | None]] = {}
        self._pages: dict[Choices, LivePage] = {}
        self._ticker: asyncio.Task[None] | None = None
        self._figures: tuple[Summary, Series] | None = None
        self._summary_frame = b"null"
        self._trend: _Trend | None = None
        self._series_due = 0.0

    async def stream(self, request: web.Request) -> web.WebSocketResponse:
        """Send the summary as text, or `null` until ready, and the gzipped series as binary."""
        sent = None

        async def send(socket: web.WebSocketResponse) -> None:
            nonlocal sent
            await socket.send_frame(self._summary_frame, WSMsgType.TEXT)
            if self._trend and sent is not self._trend:
                sent = self._trend
                await socket.send_bytes(sent.frame)

        return await self._serve(request, None, send)

    async def page(self, request: web.Request) -> web.WebSocketResponse:
        """Send a dashboard the sections that have changed, under the choices in the address."""
        choices, sent = Choices.of(request.query), {}

        async def send(socket: web.WebSocketResponse) -> None:
            if choices not in self._pages:
                self._pages[choices] = LivePage(choices)
                self._pages[choices].refresh(self._figures)
            await socket.send_frame(self._pages[choices].frame(sent), WSMsgType.TEXT)

        return await self._serve(request, choices, send)

    async def close(self, app: web.Application) -> None:
        """Close every socket, as the server shuts down."""
        await asyncio.gather(
            *(socket.close(code=WSCloseCode.GOING_AWAY, drain=False) for socket in self._sockets)
        )

    async def _serve(
        self, request: web.Request, choices: Choices | None, send: Send
    ) -> web.WebSocketResponse:
        # The socket's own compression would run once for each reader.
        socket = web.WebSocketResponse(heartbeat=30, compress=False, max_msg_size=1024, timeout=1)
        await socket.prepare(request)
        self._sockets[socket] = (news := asyncio.Event()), choices
        if self._ticker:
            news.set()
        else:
            self._series_due = 0.0
            self._ticker = asyncio.create_task(self._tick())
        sending = asyncio.create_task(_send_news(socket, news, send))
        try:
            async for _ in socket:
                pass  # Readers send nothing, but reading is what notices that one has gone.
        finally:
            sending.cancel()
            del self._sockets[socket]
            wanted = {choices for _, choices in self._sockets.values()}
            self._pages = {key: page for key, page in self._pages.items() if key in wanted}
            if self._ticker and not self._sockets:
                self._ticker.cancel()
                self._ticker = None
        return socket

    async def _tick(self) -> None:
        while True:
            try:
                self._refresh()
                for page in self._pages.values():
                    page.refresh(self._figures)
            except Exception:
                # Pages hear nothing, and so say that their figures are old.
                logging.getLogger(__name__).exception("Cannot update the dashboard")
            else:
                for news, _ in self._sockets.values():
                    news.set()
            await asyncio.sleep(SUMMARY_SECONDS)

    def _refresh(self) -> None:
        if not self._has_figures():
            self._figures, self._summary_frame = None, b"null"
            return
        summary = self._monitor.summary()
        if not self._trend or time.monotonic() >= self._series_due:
            started = time.thread_time()
            series = self._monitor.series()
            if not self._trend or series is not self._trend.series:
                self._trend = _Trend(series)
            cost = time.thread_time() - started
            self._series_due = time.monotonic() + max(SERIES_SECONDS, cost / _SERIES_CPU_SHARE)
        self._figures = summary, self._trend.series
        self._summary_frame = msgspec.json.encode(summary)


async def _send_news(socket: web.WebSocketResponse, news: asyncio.Event, send: Send) -> None:
    """A slow reader misses updates: nothing queues for it, and no other reader waits."""
    with suppress(ConnectionError):
        while await news.wait():
            news.clear()
            await send(socket)
