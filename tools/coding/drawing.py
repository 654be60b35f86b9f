"""Draws a simple random sample of accounts, each with the posts that a coder will read."""

import heapq
import math
from dataclasses import dataclass
from functools import partial

import numpy as np
from xxhash import xxh3_64_intdigest

from ...models.primitives.arrays import distinct
from ...streams.ingest.events import Event
from ...streams.ingest.pseudonyms import Pseudonyms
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
    order, bar = partial(draw_order, draw), math.inf
    posts: dict[str, list[Event]] = {}  # Of the accounts that may yet be among the first.
    for batch in counted.batches():
        for post in batch:
            if order(post.author) <= bar:
                posts.setdefault(post.author, []).append(post)
        if len(posts) > 2 * size:
            posts = {account: posts[account] for account in heapq.nsmallest(size, posts, order)}
            bar = max(map(order, posts))
    rows = counted.rows()
    keys = _keys(rows, counted.pseudonyms, heapq.nsmallest(size, posts, order))
    return [_drawn(key, posts[key.account], shown) for key in keys], len(distinct(rows["account"]))


def _keys(rows: np.ndarray, names: Pseudonyms, accounts: list[str]) -> list[Key]:
    """Each names its account's newest post, which is the last to expire."""
    pseudonyms = names.accounts(accounts)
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
