"""Remembers the ids that a replay's input used, since partitions hold only pseudonyms."""

from typing import NamedTuple

import numpy as np

from ...models.primitives.arrays import Indices
from ...models.primitives.hash_index import ABSENT, HashIndex
from ..ingest.prepared import OwnIds, Strings
from ..ingest.rows import RowKind, partitions_of
from ..state.partition import Partition
from .export_columns import TEXT


class HeldPosts(NamedTuple):
    """The posts that one partition holds, each once."""

    places: Indices  # Where the post first came, counting every post, delete and close read.
    slots: Indices
    aliases: np.ndarray


class _Read(NamedTuple):
    """Has an entry for each row of one batch."""

    keys: np.ndarray
    partitions: np.ndarray  # -1 unless the row is a post.
    aliases: np.ndarray
    ids: Strings


class InputIds:
    """Maps pseudonyms back to the input's ids. An alias is one author under one handle."""

    def __init__(self, partitions: int) -> None:
        self.authors: list[str] = []  # By alias.
        self.handles: list[str] = []  # By alias. Empty where the input gave only the author.
        self._partitions = partitions
        self._aliases = HashIndex()
        self._read: list[_Read] = []

    def remember(self, rows: np.ndarray, ids: OwnIds) -> None:
        """Note the next batch."""
        aliases = self._aliases.assign(rows["account"] ^ rows["handle"].astype(np.uint64))
        unknown = np.flatnonzero(aliases >= len(self.authors))
        firsts = unknown[np.unique(aliases[unknown], return_index=True)[1]]
        self.authors += ids.authors.take(firsts)
        self.handles += ids.handles.take(firsts)
        homes = partitions_of(rows, self._partitions).astype(np.int16)
        homes[rows["kind"] != RowKind.POST] = -1
        self._read.append(_Read(rows["key"].copy(), homes, aliases.astype(np.int32), ids.posts))

    def post_ids(self, places: Indices) -> np.ndarray:
        """Return the ids of the posts at these places, which must ascend."""
        ids, start = np.empty(len(places), TEXT), 0
        for read in self._read:
            first, last = places.searchsorted([start, start + len(read.keys)])
            ids[first:last] = read.ids.take(places[first:last] - start)
            start += len(read.keys)
        return ids

    def held_by(self, partition: Partition) -> HeldPosts:
        """Find the posts read that the partition still holds."""
        post_index, start = partition.post_index, sum(len(read.keys) for read in self._read)
        places, aliases = np.zeros((2, post_index.posts.size), np.intp)
        for read in reversed(self._read):  # The last to be written is a post's first copy.
            start -= len(read.keys)
            own = np.flatnonzero(read.partitions == partition.number)[::-1]
            slots = post_index.posts.find(read.keys.take(own))
            own, slots = own[slots != ABSENT], slots[slots != ABSENT]
            places[slots], aliases[slots] = start + own, read.aliases.take(own)
        slots = post_index.post_slots()
        return HeldPosts(places.take(slots), slots, aliases.take(slots))
