"""X posts as Twitter4J, snscrape and twscrape save them."""

from typing import Any

from msgspec import Struct, field

from ....models.text.reposts import reposted_account
from .base import Format
from .fields import Id, Reading, id_text, not_a_post, post, unescape_x, with_tags
from .times import Time, seconds


class _JavaUser(Struct, gc=False, rename="camel"):
    """Holds a post's author as Twitter4J names the fields."""

    id: str | int
    screen_name: str | None
    location: str | None = None


class Twitter4J(Format):
    """Reads a post that the Java library Twitter4J saved."""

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
        """Know a post by its user's `screenName`."""
        return isinstance(user := record.get("user"), dict) and "screenName" in user

    def read(self) -> Reading:
        """Return the post. Only its text shows whether it is a repost."""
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
    """Holds a post's author as snscrape names the fields."""

    id: Id = None
    username: str | None = None
    location: str | None = None


class _Scraped(Struct, gc=False, rename="camel"):
    """Holds the original of a scraped repost."""

    id: Id = None
    user: _ScrapedUser | None = None
    raw_content: str | None = None
    content: str | None = None


class Snscrape(Format, rename="camel"):
    """Reads a record that snscrape or twscrape saved."""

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
        """Know a record by its `_type`."""
        return isinstance(record.get("_type"), str)

    def read(self) -> Reading | None:
        """Return the post, with its original's whole text if it is a repost."""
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
