"""Divides accounts into a given number of camps.

The start is regularised spectral co-clustering (Rohe, Qin and Yu 2016). It is then refined by
judging each account from the camps of the others who use its marks.
"""

import warnings

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import svds
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from ...primitives.arrays import Floats, Indices, softmax

ROUNDS = 12
PRIOR_USERS = 2  # A mark is taken to have this many more users, from all camps alike.
SURE = 0.75  # The membership that puts an account in a camp.
NO_CAMP = -1
_MOST_DAMPING = 10  # More would hide a small camp beside a busy one.
_FITTED = 5000  # Accounts that place the first centres.


class Clusterer:
    """Clusters the accounts of one matrix of accounts by marks, into up to `most` camps."""

    def __init__(self, users: csr_array, most: int) -> None:
        shared = users[:, np.flatnonzero(users.sum(axis=0) > 1)]
        self._accounts, self._linked = len(users.indptr) - 1, np.flatnonzero(shared.sum(axis=1))
        self._users = matrix = shared[self._linked]
        self.most = min(most, min(matrix.shape) - 1)
        if self.most > 1:
            scaled = _damping(matrix.sum(axis=1)) @ matrix @ _damping(matrix.sum(axis=0))
            start = np.random.default_rng(0).random(min(matrix.shape))
            vectors, values, _ = svds(scaled.astype(float), self.most, tol=1e-3, v0=start)  # pyright: ignore
            self._embedding = (vectors * values)[:, np.argsort(-values)]

    def memberships(self, count: int) -> Floats:
        """Return accounts by camps, where a row sums to 1, or to 0 if it shares no mark."""
        points = self._embedding[:, :count]
        points = points / np.linalg.norm(points, axis=1, keepdims=True).clip(1e-12)
        weights, some = np.sqrt(self._users.sum(axis=1)), slice(0, None, len(points) // _FITTED + 1)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fitted = KMeans(count, n_init=8, random_state=0)  # pyright: ignore
            fitted.fit(points[some], sample_weight=weights[some])
        member = np.eye(count, dtype=np.float32)[fitted.predict(points)]
        starts = self._users.indptr[:-1]
        judged = member
        for _ in range(ROUNDS):
            judged = from_scores(np.add.reduceat(evidence(self._users, member), starts), weights**2)
            # Weighing by size keeps a small camp from drawing in the large one's loosest accounts.
            likely = judged * member.mean(axis=0) + 1e-12
            # Half a step, or two accounts that share a mark would swap camps for ever.
            member = (member + likely / likely.sum(axis=1, keepdims=True)) / 2
        found = np.zeros((self._accounts, count), np.float32)
        found[self._linked] = judged  # Size alone puts nobody in a camp.
        return found


def evidence(users: csr_array, member: Floats) -> Floats:
    """Give for each entry the log ratio by which the mark's other users favour each camp."""
    counts = users.T @ member
    base = (counts.sum(axis=0) + 1e-6) / (counts.sum() + 1e-6)
    others = (counts[users.indices] - np.repeat(member, np.diff(users.indptr), axis=0)).clip(0)
    return np.log((others / base + PRIOR_USERS) / (others.sum(axis=1, keepdims=True) + PRIOR_USERS))


def from_scores(scores: Floats, marks: np.ndarray) -> Floats:
    """Turn summed evidence into memberships. An account's marks are far from independent."""
    return softmax(2 * scores / np.sqrt(marks.clip(1))[:, None])


def camps_of(member: Floats, sure: float = SURE) -> Indices:
    """Return the camp of each row, or NO_CAMP where that is unsure."""
    return np.where(member.max(axis=1) >= sure, member.argmax(axis=1), NO_CAMP)


def _damping(degrees: np.ndarray) -> csr_array:
    # Adding to the degrees keeps small, isolated groups from taking the leading vectors.
    return diags_array((degrees + min(degrees.mean(), _MOST_DAMPING)) ** -0.5).tocsr()
