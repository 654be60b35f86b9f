"""Pushes the figures to every open page. They are computed once, and only while one is open."""

import asyncio
import gzip
import logging
import time
from collections.abc import Callable
from contextlib import suppress

import msgspec
from aiohttp import WSCloseCode, WSMsgType, web

from ..results.monitor import Monitor
from ..results.shares import Series

SUMMARY_SECONDS = 1.0
SERIES_SECONDS = 2.0
_SERIES_CPU_SHARE = 0.01  # A long trend is sent less often, so that it does not slow the stream.


class Push:
    """Sends the figures to open dashboards over WebSockets.

    A text frame is the summary, or `null` until ready. A binary frame is the gzipped series.
    """

    def __init__(self, monitor: Monitor, has_figures: Callable[[], bool]) -> None:
        self._has_figures = has_figures
        self._monitor = monitor
        self._pages: dict[web.WebSocketResponse, asyncio.Event] = {}
        self._ticker: asyncio.Task[None] | None = None
        self._summary_frame = b"null"
        self._series_frame = b""
        self._series: Series | None = None
        self._series_due = 0.0

    async def connect(self, request: web.Request) -> web.WebSocketResponse:
        """Serve one page's socket until the page goes."""
        # The socket's own compression would run once for each page.
        page = web.WebSocketResponse(heartbeat=30, compress=False, max_msg_size=1024, timeout=1)
        await page.prepare(request)
        self._pages[page] = news = asyncio.Event()
        if self._ticker:
            news.set()
        else:
            self._series_due = 0.0
            self._ticker = asyncio.create_task(self._tick())
        sending = asyncio.create_task(self._send(page, news))
        try:
            async for _ in page:
                pass  # Pages send nothing, but reading is what notices that one has gone.
        finally:
            sending.cancel()
            del self._pages[page]
            if self._ticker and not self._pages:
                self._ticker.cancel()
                self._ticker = None
        return page

    async def close(self, app: web.Application) -> None:
        """Close every socket, as the server shuts down."""
        await asyncio.gather(
            *(page.close(code=WSCloseCode.GOING_AWAY, drain=False) for page in self._pages)
        )

    async def _tick(self) -> None:
        while True:
            try:
                self._refresh()
            except Exception:
                # Pages hear nothing, and so say that their figures are old.
                logging.getLogger(__name__).exception("Cannot update the dashboard")
            else:
                for news in self._pages.values():
                    news.set()
            await asyncio.sleep(SUMMARY_SECONDS)

    def _refresh(self) -> None:
        if not self._has_figures():
            self._summary_frame = b"null"
            return
        self._summary_frame = msgspec.json.encode(self._monitor.summary())
        if time.monotonic() < self._series_due:
            return
        started = time.thread_time()
        if (series := self._monitor.series()) is not self._series:
            self._series = series
            self._series_frame = gzip.compress(msgspec.json.encode(series), compresslevel=1)
        cost = time.thread_time() - started
        self._series_due = time.monotonic() + max(SERIES_SECONDS, cost / _SERIES_CPU_SHARE)

    async def _send(self, page: web.WebSocketResponse, news: asyncio.Event) -> None:
        """A slow page misses updates: nothing queues for it, and no other page waits."""
        sent = b""
        with suppress(ConnectionError):
            while await news.wait():
                news.clear()
                await page.send_frame(self._summary_frame, WSMsgType.TEXT)
                if sent is not self._series_frame and self._series_frame:
                    sent = self._series_frame
                    await page.send_bytes(sent)
