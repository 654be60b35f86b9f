"""Rewrites the ledger without what is no longer held."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ...models.primitives.arrays import Indices, ranges
from ...models.primitives.hash_index import ABSENT
from ...models.text.term_sets import TermSets
from ..ingest.rows import POST_HASH, ROW, RowKind, best_of_each, join_rows
from .ledger import Entry, Ledger, Span
from .post_index import PostIndex


class Eraser:
    """Keeps a partition's ledger small, and free of the posts that the index has let go."""

    def __init__(self, ledger: Ledger, post_index: PostIndex) -> None:
        self.needed = False
        self.expired = 0
        self._ledger = ledger
        self._post_index = post_index
        self._expired_keys = np.empty(0, np.uint64)

    def note_expired(self, keys: NDArray[np.uint64]) -> None:
        """Remember the keys of expired posts, to count each once it has left the ledger."""
        self._expired_keys = np.concatenate([self._expired_keys, keys])

    def sweep(self) -> Iterator[None]:
        """Rewrite each entry that holds something erased, pausing after each."""
        self.needed = False
        # Newest first: a crash must not remove a post's first arrival and leave a later copy.
        for span in reversed(self._ledger.spans()):
            self._rewrite([span])
            yield
        self._expired_keys = self._expired_keys[:0]

    def merge_small_entries(self) -> Iterator[None]:
        """Join runs of small entries into one, pausing after each run."""
        for spans in self._ledger.mergeable():
            self._rewrite(spans)
            yield

    def _rewrite(self, spans: list[Span]) -> None:
        entry = self._ledger.read(spans)
        kept = trimmed(entry, self._post_index, self._post_index.current(entry.rows)[0])
        if len(spans) == 1 and np.array_equal(_kinds(kept), _kinds(entry)):
            return
        posts = entry.rows["key"][entry.rows["kind"] == RowKind.POST]
        erased = np.isin(self._expired_keys, posts)
        expired, self._expired_keys = int(erased.sum()), self._expired_keys[~erased]
        kept.expired += expired
        self.expired += expired
        new = spans[0] if len(spans) == 1 else Span(spans[0].first, spans[-1].last)
        self._ledger.replace(spans, new, kept)


def trimmed(entry: Entry, post_index: PostIndex, current: Indices) -> Entry:
    """Cut an entry down to its current rows, and stubs for other copies of the posts held."""
    if len(current) == len(entry.rows):
        return entry
    rows, sizes, lost = (
        join_rows([entry.rows]),
        entry.term_sets.sizes,
        np.ones(len(entry.rows), bool),
    )
    lost[current] = False
    losers = np.flatnonzero(lost)
    stubs = np.zeros(len(losers), ROW)
    for name in ("key", "account", "arrived", "copies", POST_HASH):
        stubs[name] = rows[name][losers]
    rows.put(losers, stubs)
    slots = post_index.posts.find(stubs["key"])
    held = np.flatnonzero(slots != ABSENT)
    copies = losers[held[post_index.rows["kind"][slots[held]] == RowKind.POST]]
    kept = np.sort(np.append(current, copies))
    winners, rows = best_of_each(rows.take(kept), post_index.seed_ranks)
    starts, sizes = (
        column.take(kept.take(winners)) for column in (sizes.cumsum() - sizes, sizes * ~lost)
    )
    term_sets = TermSets(entry.term_sets.terms.take(ranges(starts, sizes)), sizes)
    return Entry(rows, term_sets, entry.progress, entry.expired)


def erased_by_closes(rows: np.ndarray, post_index: PostIndex) -> dict[int, int]:
    """Count the posts, held or among the rows, that each close will erase, by the close's row."""
    closes = np.flatnonzero(rows["kind"] == RowKind.CLOSE)
    if not len(closes):
        return {}
    closed, accounts = rows["account"][closes], post_index.accounts.find(rows["account"][closes])
    owners = post_index.account_slots[: post_index.posts.size]
    slots = np.flatnonzero(np.isin(owners, accounts[accounts != ABSENT]))
    theirs = join_rows([post_index.rows.take(slots), rows[np.isin(rows["account"], closed)]])
    _, best = best_of_each(theirs, post_index.seed_ranks)
    posts = Counter(best["account"][best["kind"] == RowKind.POST].tolist())
    return {
        row: posts[account] for row, account in zip(closes.tolist(), closed.tolist(), strict=True)
    }


def _kinds(entry: Entry) -> np.ndarray:
    return np.bincount(entry.rows["kind"], minlength=len(RowKind))
