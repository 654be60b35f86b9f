"""Draws a simple random sample of accounts, each with the posts that a coder will read."""

import heapq
from dataclasses import dataclass
from functools import partial

import numpy as np
from xxhash import xxh3_64_intdigest

from ...streams.ingest.events import Event
from ...streams.sheets.stamps import Key, draw_order, post_fingerprints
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
    keys = _keys(counted, chosen)
    return [_drawn(key, posts[key.account], shown) for key in keys], len(everyone)


def _keys(counted: CountedPosts, accounts: list[str]) -> list[Key]:
    """Each names its account's newest post, which is the last to expire."""
    rows, pseudonyms = counted.rows(), counted.pseudonyms.accounts(accounts)
    rows = rows[np.isin(rows["account"], pseudonyms)]
    rows = rows[np.lexsort((post_fingerprints(rows), rows["time"]))]
    newest = dict(zip(rows["account"].tolist(), post_fingerprints(rows).tolist(), strict=True))
    pairs = enumerate(zip(accounts, pseudonyms.tolist(), strict=True), 1)
    return [Key(account, position, newest[pseudonym]) for position, (account, pseudonym) in pairs]


def _drawn(key: Key, posts: list[Event], shown: int) -> Drawn:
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
    handle = next((post.handle for post in reversed(posts) if post.handle), "")
    return Drawn(key, handle.removeprefix("@"), len(posts), "\n".join(lines))
