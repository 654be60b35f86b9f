"""X posts from its web API, as Zeeschuimer saves them."""

from typing import Any

from msgspec import Struct

from ..events import Skip
from .base import Format
from .fields import Id, Reading, first_version, id_text, not_a_post, post, unescape_x
from .times import Time, seconds


class _Profile(Struct, gc=False):
    """Holds an author's handle and location."""

    screen_name: str | None = None
    location: str | None = None


class _Node(Struct, gc=False):
    """Stands for any object of X's web API: a post, a user or a wrapper.

    X's web API wraps each object in several others, and has moved fields between them.
    """

    result: _Node | None = None
    tweet: _Node | None = None
    rest_id: Id = None
    promoted: bool | None = None
    text: str | None = None
    legacy: _Legacy | None = None
    core: _Node | None = None
    user_results: _Node | None = None
    screen_name: str | None = None
    location: _Profile | str | None = None
    note_tweet: _Node | None = None
    note_tweet_results: _Node | None = None
    edit_control: _Node | None = None
    edit_control_initial: _Node | None = None
    edit_tweet_ids: list[str] | None = None

    def inner(self) -> _Node:
        """Return the object inside all the wrappers."""
        node = self
        while wrapped := node.result or node.tweet or node.note_tweet_results or node.user_results:
            node = wrapped
        return node

    def full_text(self) -> str:
        """Return the post's whole text, however long it is."""
        note = self.note_tweet and self.note_tweet.inner().text
        return unescape_x(note or (self.legacy and self.legacy.full_text) or "")

    def profile(self) -> _Profile:
        """Return the profile of the post's author, from its newer or its older place."""
        user = self.core.inner() if self.core else _Node()
        old = user.legacy or _Legacy()
        place = user.location.location if isinstance(user.location, _Profile) else user.location
        return _Profile(
            (user.core and user.core.screen_name) or old.screen_name, place or old.location
        )


class _Legacy(_Profile):
    """Holds the fields that X's web API has kept from API v1.1."""

    user_id_str: Id = None
    created_at: Time = None
    full_text: str | None = None
    lang: str | None = None
    retweeted_status_result: _Node | None = None


class Zeeschuimer(Format):
    """Reads an item that the browser extension Zeeschuimer captured."""

    source_platform: str
    data: _Node

    marks = ("source_platform",)

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        """Know an item by its `source_platform`."""
        return "source_platform" in record and "data" in record

    def read(self) -> Reading:
        """Return the post, or a skip if the item is an advert or no post."""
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
