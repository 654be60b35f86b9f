"""Sorts a partition's accounts into the strata from which the training sample is drawn."""

from collections.abc import Sequence

import numpy as np

from ...models.methods.sample import POSTS_PER_ACCOUNT
from ...models.primitives.arrays import Floats, Indices, places_in_runs
from ...models.primitives.hash_index import HashIndex
from ..ingest.rows import ACCOUNT_HASH, POST_HASH
from ..sheets.codebook import Codebook, Sighting
from ..training.sampling import SAMPLE_POSTS, Census
from .post_index import PostIndex
from .tallies import Tallies


class Strata:
    """Tallies each account's posts by the faction whose seeds they carry."""

    def __init__(self, post_index: PostIndex, factions: int) -> None:
        self._post_index = post_index
        self._columns = np.arange(factions + 1)
        self.tallies = Tallies(post_index, factions + 1, _summarise)

    def note(self, slots: Indices, seed_labels: Indices) -> None:
        """Record whose seeds the posts in these slots carry."""
        self.tallies.set(slots, np.eye(len(self._columns))[seed_labels])

    def of(self, slots: Indices) -> Indices:
        """Return the stratum of each post's author."""
        return _strata(self.tallies.of_accounts(self._post_index.account_slots[slots]))

    def draw(self, thresholds: Sequence[int], codebook: Codebook | None = None) -> HashIndex:
        """The keys of the posts in the sample, which has every coded account."""
        post_index, slots = self._post_index, self._post_index.post_slots()
        strata = _strata(self.tallies.of_accounts(np.arange(post_index.accounts.size)))
        limits = np.array(thresholds)[strata[post_index.account_slots[slots]]]
        coded = self._coded(slots, codebook)[post_index.account_slots[slots]]
        taken = coded | (post_index.rows[ACCOUNT_HASH][slots] < limits)
        slots, coded = slots[taken], coded[taken]
        rows = post_index.rows.take(slots)
        order = np.lexsort(
            (rows["digest"], rows[POST_HASH], rows["account"], rows[ACCOUNT_HASH], ~coded)
        )
        slots = slots[order][places_in_runs(rows["account"][order]) < POSTS_PER_ACCOUNT]
        drawn = HashIndex()
        # Ids can be chosen to have low ranks, so the thresholds alone are no bound.
        drawn.assign(post_index.rows["key"][slots[: 2 * SAMPLE_POSTS]])
        return drawn

    def sighting(self, codebook: Codebook) -> Sighting:
        """Count the accounts held, and those of them that the codebook's draws name."""
        accounts = round(Census.split(self.tallies.total()).accounts.sum())
        return codebook.sighting(self._post_index.rows, self._post_index.post_slots(), accounts)

    def _coded(self, slots: Indices, codebook: Codebook | None) -> np.ndarray:
        """By account slot: whether any of its posts is under a coded id or handle."""
        rows, coded = self._post_index.rows, np.zeros(self._post_index.accounts.size, bool)
        if codebook:
            named = codebook.names(rows["account"][slots], rows["handle"][slots])
            coded[self._post_index.account_slots[slots[named]]] = True
        return coded


def _summarise(tallies: Floats) -> Floats:
    posts = tallies.sum(axis=1, keepdims=True)
    member = (_strata(tallies)[:, None] == np.arange(tallies.shape[1])) & (posts > 0)
    return Census(member * 1.0, member * np.minimum(posts, POSTS_PER_ACCOUNT)).array()


def _strata(tallies: Floats) -> Indices:
    seeded = tallies[:, :-1]
    return np.where(seeded.any(axis=1), seeded.argmax(axis=1), seeded.shape[1])
