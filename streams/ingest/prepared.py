"""The part of a replay that needs no state, so that any process can do it: packing, and terms."""

import time
from collections.abc import Sequence
from itertools import repeat
from typing import Self

import numpy as np
from msgspec import Struct

from ...models.campaign.schema import Campaign
from ...models.features.featurizer import Featurizer
from ...models.primitives.arrays import Indices
from ...models.text.term_sets import TermSets
from .events import Event, Skip
from .packs import Batch, Note, Packer
from .pseudonyms import ReplayPseudonyms


class Strings(Struct):
    """Holds many short strings as one, in a third of the memory."""

    joined: str
    ends: np.ndarray

    @classmethod
    def of(cls, strings: list[str]) -> Self:
        """Join the strings."""
        return cls(
            "".join(strings), np.fromiter(map(len, strings), np.int32).cumsum(dtype=np.int32)
        )

    def take(self, places: Indices) -> list[str]:
        """Return the strings at these places."""
        starts, ends = np.append(0, self.ends)[places].tolist(), self.ends[places].tolist()
        return list(map(str.__getitem__, repeat(self.joined), map(slice, starts, ends)))


class OwnIds(Struct):
    """Holds what the input itself called each row's post and account."""

    posts: Strings
    authors: Strings
    handles: Strings


class Prepared(Struct):
    """Holds a batch of events as rows and terms, without their text."""

    rows: np.ndarray
    term_sets: TermSets
    notes: list[Note]
    names: dict[int, str]  # Of the terms that were new to the featurizer.
    sources: dict[int, str]
    ids: OwnIds | None


class Preparer:
    """Takes events through intake's stage and the featurizer."""

    def __init__(self, campaign: Campaign, featurizer: Featurizer, keep_ids: bool) -> None:
        self._packer = Packer(campaign, ReplayPseudonyms())
        self._featurizer, self._keep_ids = featurizer, keep_ids
        featurizer.sources = {} if keep_ids else None

    def prepare(self, items: Sequence[Event | Skip]) -> Prepared:
        """Return the items' rows, in order, and a note for each item that has none."""
        count, featurizer = len(items), self._featurizer
        batch = Batch(
            items, np.zeros(count, np.int32), np.arange(count), np.full(count, time.time())
        )
        pack = self._packer.whole(batch)
        term_sets = featurizer.term_sets(pack.texts, pack.languages, pack.sources)
        names, featurizer.names = featurizer.names, {}
        if not self._keep_ids:
            return Prepared(pack.rows, term_sets, pack.notes, names, {}, None)
        sources, featurizer.sources = featurizer.sources or {}, {}
        events: Sequence[Event] = (
            [items[n] for n in pack.positions.tolist()] if pack.notes else items
        )  # pyright: ignore
        columns = [e.id for e in events], [e.author for e in events], [e.handle for e in events]
        ids = OwnIds(*map(Strings.of, columns))
        return Prepared(pack.rows, term_sets, pack.notes, names, sources, ids)
