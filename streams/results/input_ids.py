"""Remembers the ids that a replay's input used, since partitions hold only pseudonyms."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...models.primitives.arrays import Indices
from ...models.primitives.hash_index import ABSENT, HashIndex
from ..ingest.events import Event, Skip
from ..ingest.packs import Pack
from ..ingest.rows import RowKind
from ..state.partition import Partition
from .export_columns import TEXT

_READ = np.dtype([("key", "<u8"), ("alias", "<i4"), ("partition", "<i4")])


class HeldPosts(NamedTuple):
    """The posts that one partition holds, each once."""

    places: Indices  # Where the post first came, counting every post that was read.
    slots: Indices
    aliases: np.ndarray


class InputIds:
    """Maps pseudonyms back to the input's ids. An alias is one author under one handle."""

    def __init__(self) -> None:
        self.authors: list[str] = []  # By alias.
        self.handles: list[str] = []  # By alias. Empty where the input gave only the author.
        self._aliases = HashIndex()
        self._ids: list[np.ndarray] = [np.empty(0, TEXT)]
        self._read = [np.empty(0, _READ)]

    def remember(
        self, items: Sequence[Event | Skip], start: int, packs: Sequence[tuple[int, Pack]]
    ) -> None:
        """Note a batch whose first position is `start`. Its packs have the hashes already."""
        read, aliases = np.zeros(len(items), _READ), np.zeros(len(items), np.uint64)
        for partition, pack in packs:
            is_post = pack.rows["kind"] == RowKind.POST
            at = pack.positions[is_post] - start
            read["key"][at], read["partition"][at] = pack.rows["key"][is_post], partition
            aliases[at] = (pack.rows["account"] ^ pack.rows["handle"])[is_post]
        at = np.flatnonzero(read["key"])
        posts: list[Event] = [items[index] for index in at.tolist()]  # pyright: ignore
        read = read[at]
        read["alias"] = self._aliases.assign(aliases[at])
        unknown = np.flatnonzero(read["alias"] >= len(self.authors))
        firsts = unknown[np.unique(read["alias"][unknown], return_index=True)[1]].tolist()
        self.authors += [posts[index].author for index in firsts]
        self.handles += [posts[index].handle for index in firsts]
        self._ids.append(np.array([post.id for post in posts], TEXT))
        self._read.append(read)

    def post_ids(self, places: Indices) -> np.ndarray:
        """Return the ids of the posts at these places, which must ascend."""
        self._ids = [ids := np.concatenate(self._ids)]
        return ids if len(places) == len(ids) else ids[places]

    def held_by(self, partition: Partition) -> HeldPosts:
        """Find the posts read that the partition still holds."""
        if len(self._read) > 1:
            self._read = [np.concatenate(self._read)]
        (read,), post_index = self._read, partition.post_index
        places = np.flatnonzero(read["partition"] == partition.number)
        found = post_index.posts.find(read["key"][places])
        first = np.full(post_index.posts.size, len(read))
        np.minimum.at(first, found[found != ABSENT], places[found != ABSENT])
        slots = post_index.post_slots()
        return HeldPosts(first[slots], slots, read["alias"][first[slots]])
