"""X's filtered stream, with rules made from the campaign."""

import asyncio
import sys
import time
from collections.abc import AsyncGenerator
from typing import Any

import aiohttp
from msgspec import Struct

from ...models.campaign.schema import Campaign
from ...models.primitives.errors import InputError
from ...models.primitives.times import iso_time
from ...streams.ingest.formats.fields import gap
from .relevance import spellings
from .source import Backlog, Heard, RetryError
from .token_source import TokenSource

TOKEN_VARIABLE = "FACTIONWATCH_X_TOKEN"
RULE_LENGTH = 512  # The shortest limit of any level of access.
SEARCH_SECONDS = 7 * 86400 - 60  # How far back a search may begin, less a margin for clocks.
SEARCH_DELAY = 30  # A search must end at least 10 seconds ago.
_FIELDS = {
    "tweet.fields": "author_id,created_at,lang,note_tweet,referenced_tweets,edit_history_tweet_ids",
    "expansions": "author_id,referenced_tweets.id,referenced_tweets.id.author_id",
    "user.fields": "username,location",
}


class _Page(Struct):
    """Holds the part of a page of results that names the next."""

    meta: dict[str, Any]


def rules(campaign: Campaign) -> list[str]:
    """Write the filtered stream's rules that match a campaign's words and accounts."""
    factions = campaign.factions.values()
    seeds = [seed for faction in factions for seed in faction.seeds]
    others = [word for faction in factions for word in (*faction.against, *faction.mentions)]
    terms = []
    for keyword in (*seeds, *others, *campaign.keywords):
        for word in spellings(keyword):
            if not word.startswith("@"):
                terms.append(word if word.startswith("#") or word.isalnum() else f'"{word}"')
            elif word[1:].replace("_", "").isalnum():  # Not another platform's account.
                name = word[1:]
                terms += [f"from:{name}", f"retweets_of:{name}"] if keyword in seeds else [word]
    made: list[str] = []
    for term in dict.fromkeys(terms):
        if made and len(f"{made[-1]} OR {term}".encode("utf-16-le")) <= 2 * RULE_LENGTH:
            made[-1] += f" OR {term}"
        else:
            made.append(term)
    return made


class X(TokenSource):
    """Reads X's filtered stream, after setting the campaign's rules on it."""

    name = "X"
    idle_seconds = 30  # Heartbeats are 20 s apart.

    def __init__(self, url: str, campaign: Campaign) -> None:
        super().__init__(url, TOKEN_VARIABLE)
        self._stream = self.url / "2/tweets/search/stream"
        self._rules = self.queries = rules(campaign)
        self._tag = f"factionwatch:{campaign.posts_topic}"
        self._rules_are_set = False
        self._refusals = 0
        if not self._rules:
            raise InputError("The campaign names nothing that X can match. Add some keywords.")

    async def frames(self, session: aiohttp.ClientSession) -> AsyncGenerator[bytes]:
        """Open one connection to the stream, and yield its lines."""
        if not self._rules_are_set:
            await self._set_rules(session)
        headers = self._authorization(self.url)
        async with session.get(self._stream, params=_FIELDS, headers=headers) as response:
            await self._check_as_x_asks(response)
            yield self._connected()
            async for line in self._lines(response):
                yield line

    def read(self, frames: list[bytes], now: float) -> Heard:
        """Decode lines, adding a gap after a break."""
        return Heard([*self._gaps(now), *self._decoder.decode(frames)])

    async def _page(self, session: aiohttp.ClientSession, backlog: Backlog) -> tuple[Heard, str]:
        await asyncio.sleep(backlog.until + SEARCH_DELAY - time.time())
        start = max(backlog.since, time.time() - SEARCH_SECONDS)
        period = {"start_time": iso_time(start), "end_time": iso_time(backlog.until + 1)}
        query = {"query": backlog.queries[0], "max_results": 100, **period, **_FIELDS}
        if backlog.cursor:
            query["next_token"] = backlog.cursor
        body, page = await self._get(session, self.url / "2/tweets/search/recent" % query, _Page)
        heard, cursor = Heard([*self._decoder.decode([body])]), page.meta.get("next_token") or ""
        if start > backlog.since and not cursor and len(backlog.queries) == 1:
            heard.items.append(gap("X searches only the last 7 days", backlog.since, start))
        return heard, str(cursor)

    async def _check_as_x_asks(self, response: aiohttp.ClientResponse) -> None:
        """Unless it names a time, X wants 5 s after an error and 60 s after a limit, doubling."""
        first, longest = (60, 960) if response.status == 429 else (5, 320)
        self._refusals += 1
        await self._check(response, min(first * 2 ** min(self._refusals - 1, 10), longest))
        self._refusals = 0

    async def _set_rules(self, session: aiohttp.ClientSession) -> None:
        """Rules belong to the whole app, so only those with this campaign's tag are changed."""
        existing = (await self._call(session, "GET")).get("data") or []
        ours = [rule for rule in existing if rule.get("tag") == self._tag]
        if stale := [rule["id"] for rule in ours if rule["value"] not in self._rules]:
            await self._call(session, "POST", {"delete": {"ids": stale}})
        present = {rule["value"] for rule in existing}
        if new := [
            {"value": rule, "tag": self._tag} for rule in self._rules if rule not in present
        ]:
            errors = (await self._call(session, "POST", {"add": new})).get("errors")
            if errors:
                said = f"{errors[0].get('title')}: {errors[0].get('details', '')}"
                raise InputError(f"X refused a rule ({said}). Change the campaign's keywords.")
        if others := len(existing) - len(ours):
            print(f"The app has {others} other rule(s): X bills their posts too.", file=sys.stderr)
        self._rules_are_set = True

    async def _call(self, session: aiohttp.ClientSession, method: str, body: Any = None) -> Any:
        url, headers = self._stream / "rules", self._authorization(self.url)
        async with session.request(method, url, json=body, headers=headers) as response:
            await self._check_as_x_asks(response)
            try:
                return dict(await response.json())
            except ValueError, TypeError:
                raise RetryError("the list of rules is not JSON") from None
