"""The posts that a replay would count, with their text and their own ids."""

import time
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ...models.campaign.schema import Campaign
from ...streams.ingest.events import Event, Skip
from ...streams.ingest.packs import Batch, Packer
from ...streams.ingest.pseudonyms import Pseudonyms, ReplayPseudonyms
from ...streams.ingest.rows import ROW, RowKind
from ...streams.state.post_index import PostIndex
from .pieces import Pieces


class CountedPosts:
    """Applies the workers' rules for languages, copies, edits, deletes and closed accounts.

    The text waits in an unnamed temporary file, so the posts can be gone through many times.
    """

    def __init__(self, languages: Sequence[str] = (), key: str | None = None) -> None:
        """`key` is that of the workers' pseudonyms, which `erase` needs."""
        self.pseudonyms = Pseudonyms(key) if key else ReplayPseudonyms()
        self._index = PostIndex()
        rules = Campaign(name="counted", factions={}, languages=tuple(languages), partitions=1)
        self._packer = Packer(rules, self.pseudonyms)
        self._spool = Pieces(tuple[bytes, list[Event]])

    def add(self, items: Sequence[Event | Skip], arrivals: np.ndarray | None = None) -> None:
        """Take in a batch, with the times at which its items reached a topic if they did."""
        count = len(items)
        arrivals = np.full(count, time.time()) if arrivals is None else arrivals
        batch = Batch(items, np.zeros(count, np.int32), np.arange(count), arrivals)
        pack = self._packer.whole(batch)
        if len(rows := pack.rows):
            won = np.sort(self._index.merge(rows).won)
            won = won[rows["kind"][won] == RowKind.POST]
            positions = pack.positions[won]
            events = [items[position] for position in positions.tolist()]
            self._spool.append((rows[won].tobytes(), events))

    def erase(self, rows: np.ndarray) -> None:
        """Apply the deletes and closes among rows that were made with the same key."""
        if len(rows := rows[rows["kind"] > RowKind.POST]):
            self._index.merge(rows)

    def rows(self) -> np.ndarray:
        """Return the `ROW` of each post that counts."""
        return self._index.rows[self._index.post_slots()]

    def are_closed(self, accounts: Iterable[str]) -> np.ndarray:
        """Tell for each id whether its account was closed or forgotten."""
        rows = self._index.rows
        closed = rows["account"][rows["kind"] == RowKind.CLOSE]
        return np.isin(self.pseudonyms.accounts(accounts), closed)

    def batches(self) -> Iterator[list[Event]]:
        """Yield each post that counts, once, in the order read."""
        seen = np.zeros(self._index.posts.size, bool)
        for rows, events in self._spool:
            positions, slots = self._index.current(np.frombuffer(rows, ROW))
            yield [events[position] for position in positions[~seen[slots]].tolist()]
            seen[slots] = True
