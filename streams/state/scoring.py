"""One model's view of a partition."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ...models.correction.model import CodedModel
from ...models.methods.base import Model
from ...models.primitives.arrays import Floats, Indices
from ...models.primitives.columns import Columns, PerFaction, Rest
from ...models.text.term_sets import TermSets
from ..ingest.rows import ACCOUNT_HASH
from ..sheets.codebook import Codebook
from .post_index import PostIndex
from .tallies import Tallies


@dataclass(frozen=True)
class Totals(Columns):
    """What accounts add up to under one model."""

    accounts: PerFaction  # Those decided.
    posts: PerFaction
    ballots: Rest


class Scoring:
    """Keeps the evidence that one model finds in each post, and its sums by account."""

    def __init__(
        self, model: Model, post_index: PostIndex, codebook: Codebook | None = None
    ) -> None:
        self.model, self._codebook = model, codebook
        self.complete = False  # Until it has seen every post held.
        width = model.score(TermSets.join([]), np.empty(0, np.uint16)).shape[1]
        self.tallies = Tallies(post_index, width, partial(totals_of, model))

    def score(self, slots: Indices, rows: np.ndarray, term_sets: TermSets) -> None:
        """Set the evidence of the posts in these slots."""
        if self._codebook and isinstance(self.model, CodedModel):
            evidence = self.model.score(term_sets, rows[ACCOUNT_HASH], self._codebook.codes(rows))
        else:
            evidence = self.model.score(term_sets, rows[ACCOUNT_HASH])
        self.tallies.set(slots, evidence)


def totals_of(model: Model, tallies: Floats) -> Floats:
    """Return each account's `Totals`. As a method, it would keep old tallies alive in a cycle."""
    verdicts = model.judge(tallies)
    decided = verdicts.faction[:, None] == np.arange(verdicts.posts.shape[1])
    return Totals(decided * 1.0, verdicts.posts, verdicts.ballots).array()
