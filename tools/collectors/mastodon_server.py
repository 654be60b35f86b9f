"""What a Mastodon server says of itself: where it streams, and which feeds it has turned off."""

from contextlib import suppress

import msgspec
from msgspec import Struct, field
from yarl import URL

from .source import web_address

_WHOSE = {"local": "its own accounts", "remote": "other servers' accounts"}


class _Access(Struct):
    """Holds who may read each feed's `local` and `remote` posts. Mastodon 4.5 added it."""

    live_feeds: dict[str, str] = {}
    hashtag_feeds: dict[str, str] = {}


class Configuration(Struct):
    """Holds the part of `/api/v2/instance` that a collector needs."""

    urls: dict[str, object] = {}
    timelines_access: _Access = field(default_factory=_Access)

    def streaming_host(self, server: URL) -> URL:
        """Return where the streams are. Older servers stream from their own address."""
        with suppress(ValueError):
            return web_address(str(self.urls.get("streaming") or ""), "wss").origin()
        return server.origin()

    def has_only_hashtags(self) -> bool:
        """Tell whether the public feed is wholly turned off, and the hashtags' feeds are not."""
        access = self.timelines_access
        return len(_turned_off(access.live_feeds)) == 2 > len(_turned_off(access.hashtag_feeds))

    def warnings(self, has_hashtags: bool) -> list[str]:
        """Say what the collector will miss because of the feeds that are turned off."""
        access = self.timelines_access
        public, tags = _turned_off(access.live_feeds), _turned_off(access.hashtag_feeds)
        said = [
            f"The server has turned off its {feed} for {' and '.join(_WHOSE[o] for o in off)}."
            for feed, off in (("public feed", public), ("hashtag feeds", tags))
            if off
        ]
        if len(public) == 2 and (len(tags) == 2 or not has_hashtags):
            said.append("No post will arrive.")
        elif len(public) == 2:
            said.append("Only posts with the campaign's hashtags will arrive.")
        advice = "Use another server, or ask its staff to let the token's account view the feeds."
        return [*said, advice] if said else []


class _Instance(Struct):
    """Holds a server's description of itself."""

    configuration: Configuration


def configuration(body: bytes) -> Configuration:
    """Read a server's description. One that has none is taken to hide nothing."""
    with suppress(msgspec.DecodeError, ValueError, RecursionError):
        return msgspec.json.decode(body, type=_Instance).configuration
    return Configuration()


def _turned_off(feed: dict[str, str]) -> list[str]:
    return [origin for origin in _WHOSE if feed.get(origin) == "disabled"]
