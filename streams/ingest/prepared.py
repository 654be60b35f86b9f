"""The part of a replay that needs no state, so that any process can do it: packing, and terms."""

import time
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from ...models.campaign.schema import Campaign
from ...models.features.featurizer import Featurizer
from ...models.primitives.strings import Strings
from ...models.text.term_sets import TermSets
from .events import Event, Skip
from .packs import Batch, Note, Packer
from .pseudonyms import ReplayPseudonyms


class OwnIds(Struct):
    """Holds what the input itself called each row's post and account."""

    posts: Strings
    authors: Strings
    handles: Strings  # Empty where the input gave only the author.


class Names(Struct):
    """Says what some terms stand for, in a tenth of a dictionary's memory."""

    terms: np.ndarray
    names: Strings


class Prepared(Struct):
    """Holds a batch of events as rows and terms, without their text."""

    rows: np.ndarray
    term_sets: TermSets
    notes: list[Note]
    names: Names  # Of the terms that were new to the featurizer.
    sources: dict[int, str]
    ids: OwnIds | None

    def names_alone(self) -> Prepared:
        """Return what must be kept of a batch that is dropped, as no later one will repeat it."""
        return Prepared(self.rows[:0].copy(), TermSets.join([]), [], self.names, self.sources, None)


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
        pack, encoded = self._packer.whole_and_encoded(batch)
        term_sets = featurizer.term_sets(pack.texts, pack.languages, pack.sources, encoded)
        new, featurizer.names = featurizer.names, {}
        names = Names(np.fromiter(new, np.uint32), Strings.of(list(new.values())))
        if not self._keep_ids:
            return Prepared(pack.rows, term_sets, pack.notes, names, {}, None)
        sources, featurizer.sources = featurizer.sources or {}, {}
        events: Sequence[Event] = (
            [items[n] for n in pack.positions.tolist()] if pack.notes else items
        )  # pyright: ignore
        handles = ["" if e.handle == e.author else e.handle for e in events]
        columns = [e.id for e in events], [e.author for e in events], handles
        ids = OwnIds(*map(Strings.of, columns))
        return Prepared(pack.rows, term_sets, pack.notes, names, sources, ids)
