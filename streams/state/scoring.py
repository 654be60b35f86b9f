"""One model's view of a partition."""

from typing import NamedTuple, Self

import numpy as np

from ...models.arrays import Indices
from ...models.bags import Bags
from ...models.methods.base import Floats, Model
from .holdings import Holdings
from .tallies import Tallies


class Totals(NamedTuple):
    accounts: Floats
    posts: Floats
    ballots: Floats

    @classmethod
    def split(cls, total: Floats, factions: int) -> Self:
        return cls(*np.split(total, [factions, 2 * factions]))


class Scoring:
    def __init__(self, model: Model, holdings: Holdings) -> None:
        self.model = model
        self.complete = False  # Until it has seen every post held.
        width = model.score(Bags.join([]), np.empty(0, np.uint16)).shape[1]
        self.tallies = Tallies(holdings, width, self._summarise)

    def score(self, slots: Indices, rows: np.ndarray, bags: Bags) -> None:
        self.tallies.set(slots, self.model.score(bags, rows["rank"]))

    def _summarise(self, tallies: Floats) -> Floats:
        verdicts = self.model.judge(tallies)
        decided = verdicts.faction[:, None] == np.arange(verdicts.posts.shape[1])
        return np.hstack([decided, verdicts.posts, verdicts.ballots])
