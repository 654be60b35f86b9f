"""A Mastodon server's public feed and the campaign's hashtag feeds, as server-sent events."""

import asyncio
import sys
from collections.abc import AsyncGenerator

import aiohttp
from msgspec import Raw
from yarl import URL

from ...models.campaign.schema import Campaign
from ...models.primitives.errors import InputError
from ...streams.ingest.events import Event, Skip
from ...streams.ingest.formats.fields import gap
from .mastodon_server import Configuration, configuration
from .mastodon_status import read_status
from .relevance import spellings
from .source import Backlog, Heard, RetryError
from .token_source import TokenSource

TOKEN_VARIABLE = "FACTIONWATCH_MASTODON_TOKEN"


def hashtags(campaign: Campaign) -> list[str]:
    """Return the campaign's hashtags, without their #."""
    words = [w for f in campaign.factions.values() for w in (*f.seeds, *f.against, *f.mentions)]
    spelled = (word for keyword in (*words, *campaign.keywords) for word in spellings(keyword))
    return list(dict.fromkeys(word[1:] for word in spelled if word.startswith("#")))


class Mastodon(TokenSource):
    """Reads the public posts of accounts that allow indexing, with their edits and deletes."""

    name = "Mastodon"
    idle_seconds = 45  # Three heartbeats.

    def __init__(self, url: str, campaign: Campaign) -> None:
        super().__init__(url, TOKEN_VARIABLE)
        self.queries = hashtags(campaign)
        self._silent_seconds = campaign.silent_seconds
        self._server = Configuration()
        self._said: set[str] = set()
        self._last_status = self._last_alarm = 0.0

    def start_from(self, since: float) -> None:
        """Search the hashtags' feeds from this time on."""
        if not self.queries:
            raise InputError("On Mastodon, --since searches by hashtag. Give the campaign some.")
        super().start_from(since)

    async def frames(self, session: aiohttp.ClientSession) -> AsyncGenerator[bytes]:
        """Open every feed, and yield each event as its name and its data, until one feed ends."""
        await self._ask_about_the_server(session)
        streams = self._server.streaming_host(self.url) / "api/v1/streaming"
        # The public feed leaves out replies to other people. A hashtag's feed has them.
        urls = [streams / "public", *(streams / "hashtag" % {"tag": tag} for tag in self.queries)]
        queue: asyncio.Queue[bytes | Exception] = asyncio.Queue(100)
        opened = asyncio.Barrier(len(urls))
        tasks = [asyncio.create_task(self._follow(session, url, opened, queue)) for url in urls]
        try:
            first = True
            while isinstance(frame := await queue.get(), bytes):
                if first:
                    first = False
                    yield self._connected()
                yield frame
            raise frame
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    def read(self, frames: list[bytes], now: float) -> Heard:
        """Decode events, adding a gap after a break or a long silence."""
        if self._reconnected:
            self._last_status = self._last_alarm = now
        heard = Heard(self._gaps(now))
        for frame in frames:
            event, _, data = frame.partition(b"\n")
            if event == b"delete":
                heard.items.append(Event("delete", data.strip(b' "').decode(errors="replace")))
            elif event in (b"update", b"status.update"):
                self._add(data, heard, edited=event != b"update")
                self._last_status = self._last_alarm = now
        # A server whose public feed is turned off still connects, and sends only deletes.
        may_be_quiet = self.queries and self._server.has_only_hashtags()
        if now - self._last_alarm > self._silent_seconds and not may_be_quiet:
            reason = "Mastodon sent no posts: the server's public feed may be turned off"
            heard.items.append(gap(reason, self._last_status, now))
            self._last_alarm = now
        return heard

    async def _follow(
        self,
        session: aiohttp.ClientSession,
        url: URL,
        opened: asyncio.Barrier,
        queue: asyncio.Queue[bytes | Exception],
    ) -> None:
        try:
            async with session.get(url, headers=self._authorization(url)) as response:
                if response.status == 404 and url.query:
                    self._say_once("The server streams no hashtags, so replies will be missed.")
                    await opened.wait()
                    return
                await self._check(response)
                await opened.wait()
                await queue.put(event := b"")
                async for line in self._lines(response):
                    field, _, value = line.partition(b":")
                    if field == b"event":
                        event = value.strip()
                    elif line:
                        await queue.put(event + b"\n" + value if field == b"data" else b"")
            raise RetryError("the server closed the connection")
        except Exception as error:  # `frames` raises it.
            await queue.put(error)

    async def _page(self, session: aiohttp.ClientSession, backlog: Backlog) -> tuple[Heard, str]:
        url = self.url.origin() / "api/v1/timelines/tag" / backlog.queries[0] % {"limit": 40}
        url = url % {"max_id": backlog.cursor} if backlog.cursor else url
        _, statuses = await self._get(session, url, list[Raw])
        # A post that was slow to reach this server is listed among newer ones, so all are tried.
        page, cursor = Heard([]), ""
        for payload in map(bytes, statuses):
            status = read_status(payload)
            if status is None or not status.is_before(backlog.since):
                self._add(payload, page, edited=False)
                cursor = str(status.id) if status else cursor
        return page, cursor if cursor != backlog.cursor else ""

    def _add(self, payload: bytes, heard: Heard, edited: bool) -> None:
        if (status := read_status(payload)) is None:
            heard.items.append(Skip("bad_json", "not a Mastodon status"))
        elif status.may_be_collected():
            heard.items += (items := self._decoder.decode([payload]))
            heard.aliases |= {item.id: str(status.id) for item in items if type(item) is Event}
        else:
            heard.items.append(Skip("opted_out", "not public, or not indexable", broken=False))
            if edited:  # An edit may show that consent has been withdrawn.
                heard.items.append(Event("delete", str(status.id)))

    async def _ask_about_the_server(self, session: aiohttp.ClientSession) -> None:
        async with session.get(self.url.origin() / "api/v2/instance") as response:
            if response.status == 429 or response.status >= 500:
                await self._check(response)
            self._server = configuration(await response.read())
        if warnings := self._server.warnings(bool(self.queries)):
            self._say_once(" ".join(warnings))

    def _say_once(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            print(message, file=sys.stderr)
