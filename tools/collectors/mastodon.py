"""A Mastodon server's public timeline, as server-sent events."""

from collections.abc import AsyncGenerator

import aiohttp
import msgspec
from msgspec import Struct
from yarl import URL

from ...streams.ingest.events import Event, Skip
from ...streams.ingest.formats.fields import gap
from .source import Heard, TokenSource, web_address

TOKEN_VARIABLE = "FACTIONWATCH_MASTODON_TOKEN"


class _Consent(Struct):
    """Holds an account's choices about being indexed."""

    indexable: bool | None = None
    noindex: bool | None = None


class _Status(Struct):
    """Holds the fields of a status that decide whether it may be collected."""

    id: str | int
    account: _Consent
    visibility: str = "public"

    def may_be_collected(self) -> bool:
        """Tell whether the status is public and its author allows indexing."""
        account = self.account
        return (
            self.visibility == "public" and account.indexable is not False and not account.noindex
        )


_decode_status = msgspec.json.Decoder(_Status).decode


class Mastodon(TokenSource):
    """Reads the public posts of accounts that allow indexing, with their edits and deletes."""

    name = "Mastodon"
    idle_seconds = 45  # Three heartbeats.

    def __init__(self, url: str, silent_seconds: float) -> None:
        super().__init__(url, TOKEN_VARIABLE)
        self._silent_seconds = silent_seconds
        self._event = b""
        self._last_status = self._last_alarm = 0.0

    async def frames(self, session: aiohttp.ClientSession) -> AsyncGenerator[bytes]:
        """Open one connection to the public timeline, and yield its lines."""
        url = (await self._streaming_host(session)) / "api/v1/streaming/public"
        async with session.get(url, headers=self._authorization(url)) as response:
            await self._check(response)
            async for line in self._lines(response):
                yield line

    def read(self, frames: list[bytes], now: float) -> Heard:
        """Decode lines, adding a gap after a break or a long silence."""
        if self._reconnected:
            self._event, self._last_status, self._last_alarm = b"", now, now
        heard = Heard(self._gaps(now))
        for line in frames:
            field, _, value = line.partition(b":")
            if field == b"event":
                self._event = value.strip()
            elif field == b"data" and self._event == b"delete":
                heard.items.append(Event("delete", value.strip(b' "').decode(errors="replace")))
            elif field == b"data" and self._event in (b"update", b"status.update"):
                self._add(value, heard)
                self._last_status = self._last_alarm = now
        # A server whose public feed is turned off still connects, and sends only deletes.
        if now - self._last_alarm > self._silent_seconds:
            reason = "Mastodon sent no posts: the server's public feed may be turned off"
            heard.items.append(gap(reason, self._last_status, now))
            self._last_alarm = now
        return heard

    def _add(self, payload: bytes, heard: Heard) -> None:
        items = self._decoder.decode([payload])
        try:
            status = _decode_status(payload)
        except (msgspec.DecodeError, ValueError, RecursionError):
            heard.items.append(Skip("bad_json", "not a Mastodon status"))
            return
        if not status.may_be_collected():
            # An edit may show that consent has been withdrawn.
            withdrawn = [Event("delete", str(status.id))] if self._event != b"update" else []
            items = [Skip("opted_out", "not public, or not indexable", broken=False), *withdrawn]
        elif items and isinstance(items[0], Event):
            heard.aliases[items[0].id] = str(status.id)
        heard.items += items

    async def _streaming_host(self, session: aiohttp.ClientSession) -> URL:
        async with session.get(self.url.origin() / "api/v2/instance") as response:
            if response.status == 429 or response.status >= 500:
                await self._check(response)
            try:
                address = (await response.json())["configuration"]["urls"]["streaming"]
                return web_address(address, "wss").origin()
            except (aiohttp.ContentTypeError, ValueError, LookupError, TypeError):
                return self.url.origin()  # Older servers stream from their own address.
