"""Suggests how many camps there are, by how well each division predicts posts that it never saw.

Any sparse network can be cut into tidy groups, so the cut's own score shows nothing. Here camps
are found from two thirds of the posts, and scored on the marks that are new to each account in
the other third.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ...primitives.arrays import Floats
from .clustering import Clusterer
from .marks import Marks

MOST_SUGGESTED = 8
CLEAR = 0.2  # The least separation of clear camps.
_FOLDS = 3
_MOST_USES = 200_000  # Beyond this, a part of the accounts says as much.
_LEAST_USES = 15  # Of held-out marks, within each camp.
_STANDARD_ERRORS = 3
_MOST_OVERLAP = 0.5


@dataclass(frozen=True)
class Division:
    """Scores one number of camps."""

    folds: Floats  # For each fold and pair of camps, how often a held-out mark joins them.

    @property
    def mixing(self) -> Floats:
        """How often a mark joins each pair of camps, in all the folds."""
        return self.folds.sum(axis=0)

    @property
    def overlap(self) -> float:
        """How alike the two closest camps are, as the cosine between their marks."""
        within = np.sqrt(np.diagonal(self.folds, axis1=1, axis2=2).clip(1e-9))
        cosines = self.folds / within[:, :, None] / within[:, None, :] * (1 - np.eye(self.camps))
        return float(np.median(cosines.max(axis=(1, 2))))

    @property
    def camps(self) -> int:
        """The number of camps."""
        return len(self.mixing)

    @property
    def modularity(self) -> float:
        """How much more often than by chance a mark's users are of one camp."""
        return float(np.trace(self.mixing) / max(self.mixing.sum(), 1) - self._chance)

    @property
    def separation(self) -> float | None:
        """Newman's assortativity: 0 by chance, and 1 if camps share nothing. None if unknown."""
        if np.diag(self.mixing).min() < _LEAST_USES:
            return None
        return self.modularity / (1 - self._chance)

    @property
    def clear(self) -> bool:
        """Whether the camps are well apart, beyond what luck would give."""
        luck = _STANDARD_ERRORS * np.sqrt(2 / max(self.mixing.sum(), 1) / (self.camps - 1))
        # With more than two, the others could make up for one camp that was cut in half.
        distinct = self.camps == 2 or self.overlap <= _MOST_OVERLAP
        return distinct and bool((self.separation or 0) >= max(CLEAR, luck))

    @property
    def _chance(self) -> float:
        return float(((self.mixing.sum(axis=0) / max(self.mixing.sum(), 1)) ** 2).sum())


def divisions(marks: Marks, asked: int | None) -> list[Division]:
    """Score two camps, three and so on until more no longer help, and any number asked for."""
    step = len(marks.posts) // _MOST_USES + 1
    taken = marks.account % step == 0
    folds: list[tuple[Clusterer, csr_array]] = []
    # An account's copies of one text stay together.
    fold = (marks.origins.text + marks.account // step) % _FOLDS
    for number in range(_FOLDS):
        seen, held = marks.users(taken & (fold != number)), marks.users(taken & (fold == number))
        folds.append((Clusterer(seen, max(MOST_SUGGESTED, asked or 0)), held - held * seen))
    found: list[Division] = []
    for count in range(2, min(clusterer.most for clusterer, _ in folds) + 1):
        best = max(found, key=lambda division: division.modularity, default=None)
        if count == asked or (count <= MOST_SUGGESTED and (not best or count <= best.camps + 2)):
            found.append(Division(np.array([_mixing(*pair, count) for pair in folds])))
    return found


def suggested(found: list[Division]) -> Division | None:
    """Return the best of the clear divisions, if there is one.

    Modularity alone would cut a large camp into cliques, and separation alone would stop at two.
    """
    clear = (division for division in found if division.clear)
    return max(clear, key=lambda d: d.modularity * (d.separation or 0), default=None)


def _mixing(clusterer: Clusterer, held: csr_array, count: int) -> Floats:
    member = clusterer.memberships(count)
    placed = np.eye(count)[member.argmax(axis=1)] * (member.sum(axis=1, keepdims=True) > 0)
    # By size, so that a camp has the same place in every fold as far as can be told.
    users = held.T @ placed[:, np.argsort(-placed.sum(axis=0))]
    users = users[users.sum(axis=1) > 1]
    # Each use of a mark is paired with one of its other uses, at random.
    weighted = users / (users.sum(axis=1, keepdims=True) - 1)
    return weighted.T @ users - np.diag(weighted.sum(axis=0))
