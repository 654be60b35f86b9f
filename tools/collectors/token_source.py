"""What the sources that need an access token share: a stream of lines, and pages of history."""

import ipaddress
import os
from collections.abc import AsyncIterator, Sequence
from typing import Any

import aiohttp
import msgspec
from msgspec.structs import replace
from yarl import URL

from ...models.primitives.errors import InputError
from ...streams.ingest.formats.fields import MAX_RECORD_BYTES, gap
from .source import Backlog, Heard, Item, Position, RetryError, Source, failure, web_address


class TokenSource(Source):
    """Reads a stream of lines that needs a token. It has no cursor, so every break is a gap."""

    queries: Sequence[str]  # What to search for among earlier posts.

    def __init__(self, url: str, variable: str) -> None:
        super().__init__()
        self.url = web_address(url, "https")
        self.token = os.environ.get(variable, "").strip()
        self._variable = variable
        self._reconnected = False
        self._since: float | None = None
        if not self.token:
            raise InputError(f"Set {variable} to your {self.name} access token.")
        if not (self.token.isascii() and self.token.isprintable()) or " " in self.token:
            raise InputError(f"{variable} must hold the token alone, with no spaces.")
        self._authorization(self.url)

    def resume(self, acknowledged: Position | None, written: Position | None) -> None:
        """Go on from the last event that was read, which is where the gap begins."""
        self.position = written or acknowledged or Position()

    def start_from(self, since: float) -> None:
        """Search for the posts from this time to when the stream first connects."""
        self._since = since

    async def earlier(self, session: aiohttp.ClientSession, backlog: Backlog) -> Heard:
        """Fetch the backlog's next page. A search that is refused becomes a gap."""
        try:
            heard, cursor = await self._page(session, backlog)
        except InputError as error:
            reason = f"Earlier posts could not be fetched. {str(error).removesuffix('.')}"
            heard, cursor = Heard([gap(reason, backlog.since, backlog.until)]), ""
        queries = backlog.queries if cursor else backlog.queries[1:]
        rest = replace(backlog, queries=queries, cursor=cursor) if queries else None
        self.position = replace(self.position, backlog=rest)
        return heard

    async def _page(self, session: aiohttp.ClientSession, backlog: Backlog) -> tuple[Heard, str]:
        """Return a page's posts, and the cursor of the query's next page, or "" after its last."""
        raise NotImplementedError

    async def _get(self, session: aiohttp.ClientSession, url: URL, shape: Any) -> tuple[bytes, Any]:
        async with session.get(url, headers=self._authorization(url)) as response:
            await self._check(response, 60 if response.status == 429 else 0)
            body = await response.read()
        try:
            return body, msgspec.json.decode(body, type=shape)
        except msgspec.DecodeError, ValueError, RecursionError:
            raise RetryError("the answer is not a page of posts") from None

    def _authorization(self, url: URL) -> dict[str, str]:
        if url.scheme != "https" and not _is_loopback(url.host or ""):
            raise InputError(f"The token would reach {url.host} unencrypted. Use https.")
        return {"Authorization": f"Bearer {self.token}"}

    async def _check(self, response: aiohttp.ClientResponse, wait: float = 0) -> None:
        if response.status < 300:
            return
        said = " ".join((await response.content.read(4096)).decode(errors="replace").split())
        said = said.replace(self.token, "…")[:200]
        if response.status in (401, 403):
            raise InputError(
                f"{self.name} refused the token (HTTP {response.status}: {said}). "
                f"Check {self._variable} and what it may read."
            )
        raise failure(self.name, response.status, response.headers, said, wait)

    def _connected(self) -> bytes:
        self._reconnected = True
        return b""

    async def _lines(self, response: aiohttp.ClientResponse) -> AsyncIterator[bytes]:
        while line := await response.content.readline(max_line_length=MAX_RECORD_BYTES):
            yield line.rstrip(b"\r\n")

    def _gaps(self, now: float) -> list[Item]:
        heard, reconnected = self.position.time, self._reconnected
        backlog = self.position.backlog
        if heard is None and self._since is not None:
            backlog = Backlog(self._since, now, tuple(self.queries))
        self.position, self._reconnected = Position(now, backlog=backlog), False
        if reconnected and heard is not None:
            return [gap(f"The collector was not connected to {self.name}", min(heard, now), now)]
        return []


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
