"""One model's view of a partition."""

from typing import NamedTuple, Self

import numpy as np

from ...models.methods.base import Model
from ...models.primitives.arrays import Floats, Indices
from ...models.text.term_sets import TermSets
from ..ingest.rows import ACCOUNT_HASH
from .post_index import PostIndex
from .tallies import Tallies


class Totals(NamedTuple):
    accounts: Floats
    posts: Floats
    ballots: Floats

    @classmethod
    def split(cls, total: Floats, factions: int) -> Self:
        return cls(*np.split(total, [factions, 2 * factions]))


class Scoring:
    def __init__(self, model: Model, post_index: PostIndex) -> None:
        self.model = model
        self.complete = False  # Until it has seen every post held.
        width = model.score(TermSets.join([]), np.empty(0, np.uint16)).shape[1]
        self.tallies = Tallies(post_index, width, self._summarise)

    def score(self, slots: Indices, rows: np.ndarray, term_sets: TermSets) -> None:
        self.tallies.set(slots, self.model.score(term_sets, rows[ACCOUNT_HASH]))

    def _summarise(self, tallies: Floats) -> Floats:
        verdicts = self.model.judge(tallies)
        decided = verdicts.faction[:, None] == np.arange(verdicts.posts.shape[1])
        return np.hstack([decided, verdicts.posts, verdicts.ballots])
