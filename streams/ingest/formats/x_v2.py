"""X's API v2: pages, the filtered stream, twarc's flattened posts, and compliance notices."""

from typing import Any

from msgspec import Struct

from ....models.text.reposts import reposted_account
from ..events import Event, Skip
from .base import Format
from .fields import (
    MAX_RECORD_BYTES,
    Id,
    Reading,
    UnreadableError,
    close,
    delete,
    first_version,
    id_text,
    not_a_post,
    post,
    unescape_x,
)
from .times import Time, seconds

_Original = tuple[str, str | None]  # A reposted post's whole text, and its author's handle.


class _User(Struct, gc=False):
    """Holds a post's author."""

    id: Id = None
    username: str | None = None
    location: str | None = None


class _Note(Struct, gc=False):
    """Holds the whole text of a long post."""

    text: str | None = None


class _Subject(Struct, gc=False):
    """Names the post or the account that a compliance notice concerns."""

    id: Id = None
    author_id: Id = None


class _Compliance(Struct, gc=False):
    """Holds the notice that a post or an account was deleted."""

    tweet: _Subject | None = None
    user: _Subject | None = None


class _Post(Format):
    """Holds a post, a reference to one, or a compliance notice.

    X's newer specification says "post" where the older says "tweet".
    """

    id: Id = None
    author_id: Id = None
    author: _User | None = None  # twarc's flattening puts included objects in place.
    created_at: Time = None
    text: str | None = None
    lang: str | None = None
    note_tweet: _Note | None = None
    note_post: _Note | None = None
    edit_history_tweet_ids: list[str] | None = None
    edit_history_post_ids: list[str] | None = None
    referenced_tweets: list[_Post] | None = None
    referenced_posts: list[_Post] | None = None
    type: str | None = None  # Of a reference.
    delete: _Compliance | None = None
    user_delete: _Compliance | None = None

    def full_text(self) -> str:
        """Return the post's whole text, however long it is."""
        note = self.note_tweet or self.note_post
        return unescape_x((note and note.text) or self.text or "")

    def as_original(self, users: dict[Id, _User]) -> _Original:
        """Return what a repost takes from this post: its whole text and its author's handle."""
        return self.full_text(), (self.author or users.get(self.author_id, _NOBODY)).username

    def event(self, originals: dict[Id, _Original], users: dict[Id, _User]) -> Event | Skip:
        """Return the post's event, given the posts and the users that its page includes."""
        if self.text is None:
            return self._notice()
        text, repost_of, source = self.full_text(), "", None
        for reference in self.referenced_tweets or self.referenced_posts or ():
            if reference.type in ("retweeted", "reposted"):
                whole, source = originals.get(reference.id) or reference.as_original(users)
                text, repost_of = whole or text, id_text(reference.id)
                source = source or reposted_account(self.text)
        history = self.edit_history_tweet_ids or self.edit_history_post_ids
        id, version = first_version(id_text(self.id), history)
        user = self.author or users.get(self.author_id, _NOBODY)
        author = id_text(self.author_id or user.id)
        if not author:
            return Skip("missing_author", "no author_id: ask X for expansions=author_id")
        try:
            time = seconds(self.created_at)
        except UnreadableError as error:
            return error.skip()
        place, handle = user.location, user.username
        return post(id, author, text, time, self.lang, place, version, handle, repost_of, source)

    def _notice(self) -> Event | Skip:
        if self.delete and (subject := self.delete.tweet):
            return delete(id_text(subject.id), id_text(subject.author_id))
        if self.user_delete and (subject := self.user_delete.user):
            return close(id_text(subject.id))
        return not_a_post("X data other than posts, such as counts or users")


_NOBODY = _User()


class _Includes(Struct, gc=False):
    """Holds the posts and the users that a page refers to."""

    tweets: list[_Post] | None = None
    posts: list[_Post] | None = None
    users: list[_User] | None = None


class Page(Format):
    """Reads a page of results, or one message of the filtered stream."""

    data: list[_Post] | _Post
    includes: _Includes | None = None
    source_platform: None = None  # Zeeschuimer has `data` too.

    marks = ("data",)

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        """Know a page by the posts in its `data`."""
        data = record.get("data")
        first = data[0] if isinstance(data, list) and data else data
        return isinstance(first, dict) and not isinstance(first.get("author"), str)

    def read(self) -> Reading | None:
        """Return the page's posts, each joined to its author and its original."""
        includes = self.includes or _Includes()
        users = {user.id: user for user in includes.users or ()}
        # X leaves an original out of `includes` when it is on the page itself.
        page = self.data if isinstance(self.data, list) else ()
        posts = (*(includes.tweets or includes.posts or ()), *page)
        # Read once each, since a page may repost a long text thousands of times.
        originals = {post.id: post.as_original(users) for post in posts}
        if not isinstance(self.data, list):
            return self.data.event(originals, users)
        items = [post.event(originals, users) for post in self.data]
        if sum(len(item.text) for item in items if isinstance(item, Event)) > MAX_RECORD_BYTES:
            return Skip("too_large", "the page's reposts make it larger than a record may be")
        return items or None


class Flattened(_Post, kw_only=True):
    """Reads a post that twarc has flattened, with its author and its original in place."""

    id: str | int  # pyright: ignore
    text: str  # pyright: ignore

    marks = ("author_id",)

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        """Know a post by its id, its text and its `author_id`."""
        return "id" in record and "text" in record and record.get("author_id") is not None

    def read(self) -> Reading | None:
        """Return the post, or None if nothing is nested in it."""
        nested = (
            self.author
            or self.referenced_tweets
            or self.referenced_posts
            or self.note_tweet
            or self.note_post
            or self.edit_history_tweet_ids
            or self.edit_history_post_ids
        )
        # With nothing nested it is a row, which may have columns that X does not.
        return self.event({}, {}) if nested and self.author_id is not None else None


def is_empty_page(record: dict[str, Any]) -> bool:
    """Return whether the record is a search that found nothing, or an error in place of data."""
    keys = record.keys() - {"__twarc", "data"}
    return not record.get("data") and bool(keys) and keys <= {"meta", "errors"}
