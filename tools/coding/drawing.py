"""Draws a simple random sample of accounts, each with the posts that a coder will read."""

import heapq
from dataclasses import dataclass
from functools import partial

from xxhash import xxh3_64_intdigest, xxh32_intdigest

from ...streams.ingest.events import Event
from ...streams.sheets.stamps import Key, draw_order
from ..archives.counted import CountedPosts
from ..terminal.quoting import day, quoted

CELL_CHARACTERS = 16_000  # Excel's limit is 32,767, and it counts an emoji as two.
_DATE_CHARACTERS = 13


@dataclass(frozen=True)
class Drawn:
    """One drawn account, as its row of the sheet shows it."""

    key: Key
    handle: str
    post_count: int
    posts: str  # One on each line, the oldest first.


def draw_accounts(
    counted: CountedPosts, size: int, draw: int, shown: int
) -> tuple[list[Drawn], int]:
    """Return the first accounts in the draw's order, and how many accounts there are."""
    everyone = {post.author for batch in counted.batches() for post in batch}
    chosen = heapq.nsmallest(size, everyone, key=partial(draw_order, draw))
    posts: dict[str, list[Event]] = {account: [] for account in chosen}
    for batch in counted.batches():
        for post in batch:
            if post.author in posts:
                posts[post.author].append(post)
    drawn = [_drawn(number, own, shown) for number, own in enumerate(posts.values(), 1)]
    return drawn, len(everyone)


def _drawn(position: int, posts: list[Event], shown: int) -> Drawn:
    posts.sort(key=lambda post: (post.time or 0, post.id))
    # By hash, since a choice by seeds or by the model would lead the coder to the model's verdict.
    texts = {quoted(post, CELL_CHARACTERS): post for post in posts}
    chosen = heapq.nsmallest(shown, texts, key=lambda text: xxh3_64_intdigest(text.encode()))
    chosen.sort(key=lambda text: texts[text].time or 0)
    room = CELL_CHARACTERS // len(chosen) - _DATE_CHARACTERS
    # The bullet also keeps a post that opens with @ or = from reading as a formula.
    lines = [
        " ".join(filter(None, ["•", day(post.time), quoted(post, room)]))
        for post in map(texts.__getitem__, chosen)
    ]
    key = Key(posts[-1].author, position, xxh32_intdigest(posts[-1].text.encode()))
    handle = next((post.handle for post in reversed(posts) if post.handle), "")
    return Drawn(key, handle.removeprefix("@"), len(posts), "\n".join(lines))
