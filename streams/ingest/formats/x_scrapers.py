"""X posts as Twitter4J, snscrape, twscrape and Zeeschuimer save them."""

from typing import Any

from msgspec import Struct, field

from ....models.text.reposts import reposted_account
from ..events import Skip
from .base import Format
from .fields import Id, Reading, first_version, id_text, not_a_post, post, unescape_x, with_tags
from .times import Time, seconds


class _JavaUser(Struct, gc=False, rename="camel"):
    id: str | int
    screen_name: str | None
    location: str | None = None


class Twitter4J(Format):
    id: str | int
    user: _JavaUser
    text: str
    date: Time = None
    created_at: Time = field(name="createdAt", default=None)
    hashtags: list[str] | None = None
    lang: str | None = None

    marks = ("user",)

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return isinstance(user := record.get("user"), dict) and "screenName" in user

    def read(self) -> Reading:
        user, text = self.user, unescape_x(self.text)
        return post(
            str(self.id),
            str(user.id),
            with_tags(text, self.hashtags) if self.hashtags else text,
            seconds(self.date or self.created_at),
            self.lang,
            user.location,
            0,
            user.screen_name,
            "",
            reposted_account(text),
        )


class _ScrapedUser(Struct, gc=False):
    id: Id = None
    username: str | None = None
    location: str | None = None


class _Scraped(Struct, gc=False, rename="camel"):
    id: Id = None
    user: _ScrapedUser | None = None
    raw_content: str | None = None
    content: str | None = None


class Snscrape(Format, rename="camel"):
    type: str = field(name="_type")
    id: Id = None
    user: _ScrapedUser | None = None
    raw_content: str | None = None
    content: str | None = None
    date: Time = None
    lang: str | None = None
    retweeted_tweet: _Scraped | None = None

    marks = ("_type",)

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return isinstance(record.get("_type"), str)

    def read(self) -> Reading | None:
        if not self.type.endswith("Tweet"):
            scraped = self.type.startswith(("snscrape.modules.twitter", "twscrape"))
            return not_a_post("a scraped record other than a post") if scraped else None
        user, original = self.user or _ScrapedUser(), self.retweeted_tweet
        text = original and (original.raw_content or original.content)
        return post(
            id_text(self.id),
            id_text(user.id),
            unescape_x(text or self.raw_content or self.content or ""),
            seconds(self.date),
            self.lang,
            user.location,
            0,
            user.username,
            id_text(original.id) if original else "",
            original.user.username if original and original.user else "",
        )


class _Profile(Struct, gc=False):
    screen_name: str | None = None
    location: str | None = None


class _Node(Struct, gc=False):
    """X's web API wraps each object in several others, and has moved fields between them."""

    result: "_Node | None" = None
    tweet: "_Node | None" = None
    rest_id: Id = None
    promoted: bool | None = None
    text: str | None = None
    legacy: "_Legacy | None" = None
    core: "_Node | None" = None
    user_results: "_Node | None" = None
    screen_name: str | None = None
    location: _Profile | str | None = None
    note_tweet: "_Node | None" = None
    note_tweet_results: "_Node | None" = None
    edit_control: "_Node | None" = None
    edit_control_initial: "_Node | None" = None
    edit_tweet_ids: list[str] | None = None

    def inner(self) -> "_Node":
        node = self
        while wrapped := node.result or node.tweet or node.note_tweet_results or node.user_results:
            node = wrapped
        return node

    def full_text(self) -> str:
        note = self.note_tweet and self.note_tweet.inner().text
        return unescape_x(note or (self.legacy and self.legacy.full_text) or "")

    def profile(self) -> _Profile:
        user = self.core.inner() if self.core else _Node()
        old = user.legacy or _Legacy()
        place = user.location.location if isinstance(user.location, _Profile) else user.location
        return _Profile(
            (user.core and user.core.screen_name) or old.screen_name, place or old.location
        )


class _Legacy(_Profile):
    user_id_str: Id = None
    created_at: Time = None
    full_text: str | None = None
    lang: str | None = None
    retweeted_status_result: _Node | None = None


class Zeeschuimer(Format):
    source_platform: str
    data: _Node

    marks = ("source_platform",)

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return "source_platform" in record and "data" in record

    def read(self) -> Reading:
        node = self.data.inner()
        if self.data.promoted or node.promoted:
            return Skip("advert", "a promoted post", broken=False)
        if not (legacy := node.legacy):
            return not_a_post("a Zeeschuimer item other than an X post")
        edits = node.edit_control and (node.edit_control.edit_control_initial or node.edit_control)
        id, version = first_version(id_text(node.rest_id), edits.edit_tweet_ids if edits else None)
        original = legacy.retweeted_status_result and legacy.retweeted_status_result.inner()
        profile = node.profile()
        return post(
            id,
            id_text(legacy.user_id_str),
            (original and original.full_text()) or node.full_text(),
            seconds(legacy.created_at),
            legacy.lang,
            profile.location,
            version,
            profile.screen_name,
            id_text(original.rest_id) if original else "",
            original.profile().screen_name if original else "",
        )
