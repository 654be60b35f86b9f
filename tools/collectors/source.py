"""What the collector needs of a live source, and how a server's refusals are understood."""

import time
from collections.abc import AsyncGenerator, Mapping
from dataclasses import dataclass, field
from urllib.request import getproxies, proxy_bypass

import aiohttp
from aiohttp.http import HttpProcessingError
from msgspec import Struct
from yarl import URL

from ...models.primitives.errors import InputError
from ...streams.ingest.events import Event, Skip
from ...streams.ingest.formats.decoder import Decoder
from ...streams.ingest.formats.fields import UnreadableError
from ...streams.ingest.formats.rows import Options
from ...streams.ingest.formats.times import seconds

LONGEST_WAIT = 3600  # Seconds, whatever a server asks.
NETWORK_FAULTS = (aiohttp.ClientError, HttpProcessingError, OSError)


class Backlog(Struct, frozen=True):
    """Records which earlier posts are still to be fetched, a page at a time."""

    since: float
    until: float
    queries: tuple[str, ...]
    cursor: str = ""  # The next page of the first query.


class Position(Struct, frozen=True):
    """Records how far a source has been read."""

    time: float | None = None
    sequence: int | None = None
    host: str = ""  # The server whose sequence it is.
    resyncs: dict[int, float] = {}  # When each account's latest resync began, by its key.
    backlog: Backlog | None = None


class Takedown(Struct):
    """Says that an account's posts were taken down. Unlike a closed account, it may come back."""

    author: str
    time: float | None


Item = Event | Skip | Takedown


@dataclass
class Heard:
    """Holds what some frames of a source decoded to."""

    items: list[Item]
    aliases: dict[str, str] = field(default_factory=dict)  # The name that a post's delete will use.


class RetryError(Exception):
    """Says that the connection failed in a way that may pass."""

    def __init__(self, cause: str, wait: float = 0) -> None:
        super().__init__(cause)
        self.wait = wait  # The least that the server asks for.


class Source:
    """Connects to one platform's live stream, and decodes what it sends."""

    name: str
    url: URL
    has_bare_reposts = False
    idle_seconds: float  # With no frame or heartbeat for this long, the connection is dead.

    def __init__(self) -> None:
        self.position = Position()
        self.token = ""
        self._decoder = Decoder(Options())

    def resume(self, acknowledged: Position | None, written: Position | None) -> None:
        """Choose where to go on from, given the positions that an earlier run saved."""
        self.position = acknowledged or written or Position()

    def start_from(self, since: float) -> None:
        """Begin at an earlier time than now. Only for a source that has no position yet."""
        self.position = Position(since)

    def session(self) -> aiohttp.ClientSession:
        """Make an HTTP client, with the proxy that the environment names for this source."""
        # aiohttp's own use of the environment would also send passwords from .netrc.
        direct = self.url.scheme != "https" or proxy_bypass(self.url.host or "")
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(total=None, sock_read=self.idle_seconds),
            proxy=None if direct else getproxies().get("https"),
        )

    def frames(self, session: aiohttp.ClientSession) -> AsyncGenerator[bytes]:
        """Open a connection at `position`, and yield its frames. An empty one is a sign of life."""
        raise NotImplementedError

    def read(self, frames: list[bytes], now: float) -> Heard:
        """Decode frames of one connection, and move `position` past them."""
        raise NotImplementedError

    async def earlier(self, session: aiohttp.ClientSession, backlog: Backlog) -> Heard:
        """Fetch and decode the backlog's next page, and move `position` past it."""
        raise NotImplementedError


def web_address(text: str, scheme: str) -> URL:
    """Parse a server's address. WebSocket schemes become HTTP's, which aiohttp takes for both."""
    schemes = {"wss": "https", "ws": "http", "https": "https", "http": "http"}
    try:
        url = URL(text if "://" in text else f"{scheme}://{text}")
        if url.scheme in schemes and url.host and url.port and not url.user:
            return url.with_scheme(schemes[url.scheme])
    except ValueError:
        pass
    raise InputError(f"--url is not a server's address, such as {scheme}://example.org.")


def failure(
    name: str, status: int, headers: Mapping[str, str], said: str = "", wait: float = 0
) -> Exception:
    """Turn an HTTP status into a refusal or a retry. `wait` applies if the server names no time."""
    cause = f"HTTP {status}{f': {said}' if said else ''}"
    if status < 500 and status not in (408, 409, 420, 425, 429):
        return InputError(f"{name} refused the request ({cause}). Check --url and the account.")
    return RetryError(cause, _asked_wait(status, headers) or wait)


def _asked_wait(status: int, headers: Mapping[str, str]) -> float:
    reset = headers.get("x-rate-limit-reset") or headers.get("x-ratelimit-reset")
    left = headers.get("x-rate-limit-remaining") or headers.get("x-ratelimit-remaining") or "0"
    # A 429 for another cause, such as too many connections, also says when the limit resets.
    spent = status == 429 and left == "0"
    value = headers.get("retry-after") or (reset if spent else None) or ""
    if value.isdecimal() and len(value) < 9:
        return min(int(value), LONGEST_WAIT)
    try:
        return min(max((seconds(value) or 0) - time.time(), 0), LONGEST_WAIT)
    except UnreadableError:
        return 0
