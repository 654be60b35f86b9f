"""Writes posts in the two forms that the contenders read."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import msgspec
from xxhash import xxh3_64_intdigest

from ...streams.ingest.events import Event, Skip
from ...streams.ingest.formats import encode_event

_HASHTAG = re.compile(r"#(\w+)")
_NOWHERE = {"latitude": 0.0, "longitude": 0.0}
_encode = msgspec.json.Encoder().encode


def first_posts(batches: Iterable[Sequence[Event | Skip]], limit: int) -> Iterator[list[Event]]:
    """Yield up to `limit` posts in batches. Deletes are left out, since the peers have none."""
    for batch in batches:
        posts = [e for e in batch if isinstance(e, Event) and e.kind == "post"][:limit]
        yield posts
        if not (limit := limit - len(posts)):
            return


def plain_lines(posts: Iterable[Event]) -> bytes:
    """Write each post's id, author, time and text as a line of the product's own format."""
    return b"".join(
        [encode_event(Event("post", p.id, p.author, p.text, p.time)) + b"\n" for p in posts]
    )


def twitter4j_record(post: Event, language: str) -> bytes:
    """Write a post of X's API v1.1 as the Java library Twitter4J saves it.

    Every post is given the same language, since the peers filter nothing.
    """
    user = {
        "id": _number(post.author),
        "name": "",
        "screenName": post.handle,
        "location": post.location,
        "lang": language,
        "description": "",
    }
    return _encode(
        {
            "id": _number(post.id),
            "text": post.text,
            "date": None if post.time is None else _java_date(int(post.time)),
            "user": user,
            "location": _NOWHERE,
            "isRetweet": post.text.startswith("RT @"),
            "retweets": len(post.text) % 13,
            "favourites": len(post.text) % 7,
            "inReplyToStatusId": -1,
            "inReplyToUserId": -1,
            "hashtags": _HASHTAG.findall(post.text),
            "lang": language,
            "place": {},
        }
    )


def _number(id: str) -> int:
    fits = id.isdecimal() and len(id) <= 18 and id[0] != "0"
    return int(id) if fits else xxh3_64_intdigest(id.encode()) >> 1


def _java_date(seconds: int) -> str:
    before, after = _java_hour(seconds // 3600)
    return f"{before}:{seconds // 60 % 60:02}:{seconds % 60:02} {after}"


@lru_cache(1024)
def _java_hour(hour: int) -> tuple[str, str]:
    at = time.gmtime(hour * 3600)
    day = f"{time.strftime('%b', at)} {at.tm_mday}, {at.tm_year}"
    return f"{day} {at.tm_hour % 12 or 12}", "AM" if at.tm_hour < 12 else "PM"
