"""Bluesky's Jetstream. The path of its address tells the version."""

from collections.abc import AsyncGenerator, Iterable

import aiohttp
import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ...streams.ingest.events import Event
from ...streams.ingest.formats.bluesky import POSTS, REPOSTS, TAKEN_DOWN
from ...streams.ingest.formats.fields import MAX_RECORD_BYTES, UnreadableError, gap
from ...streams.ingest.formats.times import seconds
from .resyncs import Resyncs
from .source import Heard, Item, Position, RetryError, Source, Takedown, failure, web_address

REWIND_SECONDS = 5  # Times are not quite in order, and differ between servers.
HOLE_SECONDS = 60  # The network is never quiet for this long, so the server has skipped ahead.


class _Frame(Struct):
    """Holds the fields of a frame, of either version, that the collector itself needs."""

    time_us: int | None = None
    payload: _Frame | None = None
    seq: int | None = None
    time: str | None = None
    name: str | None = None
    error: str | None = None
    account: _Frame | None = None
    status: str | None = None


_decode_frame = msgspec.json.Decoder(_Frame).decode


class Bluesky(Source):
    """Reads posts, reposts and account events from Jetstream, and resumes from its cursor."""

    name = "Bluesky"
    has_bare_reposts = True
    idle_seconds = 30

    def __init__(self, url: str) -> None:
        super().__init__()
        address = web_address(url, "wss")
        self.url = address.with_path("/subscribe") if address.path == "/" else address
        self._v2 = "/xrpc/" in self.url.path
        self._host = str(self.url.origin())
        self._by_time = False
        self._resuming = False
        self._outdated = False

    async def frames(self, session: aiohttp.ClientSession) -> AsyncGenerator[bytes]:
        """Open one connection at the current position, and yield its frames."""
        by_sequence = self._v2 and self.position.host == self._host and not self._by_time
        try:
            socket = await session.ws_connect(
                self.url.with_query(self._query(by_sequence)),
                protocols=["xrpc.v1.json"] if self._v2 else [],
                max_msg_size=2 * MAX_RECORD_BYTES,
                timeout=aiohttp.ClientWSTimeout(ws_close=1),  # pyright: ignore
            )
        except aiohttp.WSServerHandshakeError as error:
            if error.status == 400 and by_sequence:
                # CursorTooOld. Asked by time, the server gives the oldest events that it has.
                self._by_time = True
                raise RetryError("the server no longer has the cursor") from None
            raise failure(self.name, error.status, error.headers or {}) from None
        self._by_time, self._resuming = False, True
        frame = b""
        async with socket:  # Send nothing: a data frame makes version 2 hang up.
            yield b""
            async for message in socket:
                if message.type is aiohttp.WSMsgType.TEXT:
                    yield (frame := message.data.encode())
        if reason := _envelope(frame).error:
            raise RetryError(f"the server reported {reason[:50]}")

    def read(self, frames: list[bytes], now: float) -> Heard:
        """Decode frames, adding a gap if the server resumed later than was asked."""
        resyncs = Resyncs(self.position.resyncs, self.position.time or 0)
        items = [item for frame in frames for item in self._items(frame, resyncs)]
        if self._resuming and (first := self._first_position(frames)):
            last, resumed = self.position.time, first.time or 0
            if last is not None and resumed - last > (0 if self._outdated else HOLE_SECONDS):
                items.append(gap("Jetstream no longer had these events", last, resumed))
            self._resuming = self._outdated = False
        position = self._first_position(reversed(frames)) or self.position
        self.position = replace(position, resyncs=resyncs.began)
        return Heard(items)

    def _items(self, frame: bytes, resyncs: Resyncs) -> Iterable[Item]:
        for item in self._decoder.decode([frame]):
            if type(item) is not Event:
                if b'"sync"' in frame and (position := self._first_position([frame])):
                    resyncs.note(frame, position.time or 0)
            elif item.kind == "post":
                item = resyncs.dated(item, frame)
            elif item.kind == "close":
                envelope = _envelope(frame)
                account = (envelope.payload or envelope).account
                if account and account.status == TAKEN_DOWN:
                    item = Takedown(item.author, item.time)
            yield item

    def _query(self, by_sequence: bool) -> list[tuple[str, str | int]]:
        query: list[tuple[str, str | int]] = [
            ("collections" if self._v2 else "wantedCollections", name) for name in (POSTS, REPOSTS)
        ]
        if self._v2:
            query += [("kinds", kind) for kind in ("commit", "account", "sync")]
        if by_sequence and self.position.sequence is not None:
            query.append(("cursor", self.position.sequence))
        elif self.position.time is not None:
            query.append(("cursor", round((self.position.time - REWIND_SECONDS) * 1e6)))
        return query

    def _first_position(self, frames: Iterable[bytes]) -> Position | None:
        for frame in map(_envelope, frames):
            payload = frame.payload or frame
            self._outdated |= self._resuming and payload.name == "OutdatedCursor"
            try:
                time = seconds(frame.time_us or payload.time)
            except UnreadableError:
                continue
            if time is not None:
                return Position(time, payload.seq, "" if payload.seq is None else self._host)
        return None


def _envelope(frame: bytes) -> _Frame:
    try:
        return _decode_frame(frame)
    except msgspec.DecodeError, ValueError, RecursionError:
        return _Frame()
