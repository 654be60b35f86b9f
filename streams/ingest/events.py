"""The plain event: what every format is decoded to, once, at the edge."""

from typing import Literal

from msgspec import Struct


class Event(Struct, gc=False):
    """Describes a post, a delete, a closed account or a gap, whatever format it came in.

    Decoders guarantee the types, that text encodes as UTF-8, and that numbers are finite.

    A post needs `id`, `author` and `text`; a delete `id` and `author`; a close `author`. A gap says
    that the source lost posts from `time` to `until`, and why in `text`.
    """

    kind: Literal["post", "delete", "close", "gap"] = "post"
    id: str = ""
    author: str = ""
    text: str = ""
    time: float | None = None  # Seconds since 1970, UTC.
    lang: str = ""  # One tag, or several with commas between.
    location: str = ""  # The profile's free text, or a region's name.
    version: int = 0  # From 0 to 2**63 - 1.
    handle: str = ""  # The author's screen name, where `author` is not it. Matches @seeds.
    repost_of: str = ""  # The original's id.
    repost_handle: str = ""  # The original's author, by screen name where it is known.
    label: str = ""  # The true faction, for `train` and `evaluate` alone.
    until: float | None = None


class Skip(Struct, gc=False):
    """Stands for a record, or a part of one, that yields no event."""

    reason: str  # One of a small fixed set of snake_case names, since it labels a metric.
    detail: str = ""  # For a person. Never quotes a post's text.
    broken: bool = True  # False for what is sound but holds no post, such as an advert.
    where: str = ""  # Such as "posts.csv:12".
    raw: bytes = b""  # The broken line as it came, for the dead-letter topic.
