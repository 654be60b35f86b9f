"""Remembers the ids that a replay's input used, since partitions hold only pseudonyms."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...models.primitives.arrays import Indices
from ...models.primitives.cores import in_threads
from ...models.primitives.hash_index import ABSENT, HashIndex
from ...models.primitives.strings import Strings
from ..ingest.prepared import OwnIds
from ..ingest.rows import RowKind, partitions_of
from ..state.partition import Partition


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


class InputIds:
    """Maps pseudonyms back to the input's ids. An alias is one author under one handle."""

    def __init__(self, partitions: int) -> None:
        self._partitions = partitions
        self._aliases = HashIndex()
        self._read = [_Read(*(np.empty(0, kind) for kind in (np.uint64, np.int16, np.int32)))]
        self._ids: list[Strings] = []
        self._authors: list[Strings] = []
        self._handles: list[Strings] = []

    def remember(self, rows: np.ndarray, ids: OwnIds) -> None:
        """Note the next batch."""
        known = self._aliases.size
        aliases = self._aliases.assign(rows["account"] ^ rows["handle"].astype(np.uint64))
        unknown = np.flatnonzero(aliases >= known)
        firsts = unknown[np.unique(aliases[unknown], return_index=True)[1]]
        self._authors.append(ids.authors[firsts].compacted())
        self._handles.append(ids.handles[firsts].compacted())
        homes = partitions_of(rows, self._partitions).astype(np.int16)
        homes[rows["kind"] != RowKind.POST] = -1
        self._read.append(_Read(rows["key"].copy(), homes, aliases.astype(np.int32)))
        self._ids.append(ids.posts)

    @property
    def authors(self) -> Strings:
        """The author of each alias."""
        return Strings.join(self._authors)

    @property
    def handles(self) -> Strings:
        """The handle of each alias, which is empty where the input gave only the author."""
        return Strings.join(self._handles)

    def post_ids(self, places: Indices) -> Strings:
        """Return the ids of the posts at these places."""
        self._ids = [ids := Strings.join(self._ids)]
        return ids[places]

    def held_by(self, partitions: Sequence[Partition]) -> list[HeldPosts]:
        """Find the posts read that each partition still holds."""
        self._read = [read := _Read(*map(np.concatenate, zip(*self._read, strict=True)))]

        def held(partition: Partition) -> HeldPosts:
            post_index = partition.post_index
            # In reverse, so that the last to be written is a post's first copy.
            own = np.flatnonzero(read.partitions == partition.number)[::-1]
            slots = post_index.posts.find(read.keys.take(own))
            places = np.zeros(post_index.posts.size, np.intp)
            places[slots[slots != ABSENT]] = own[slots != ABSENT]
            places = places.take(slots := post_index.post_slots())
            return HeldPosts(places, slots, read.aliases.take(places).astype(np.intp))

        return in_threads(held, partitions)
