"""Chooses seeds for camps: hashtags and reposted accounts that only one camp uses."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ...primitives.arrays import Floats, Indices
from ...text.terms import Kind, kinds
from .clustering import NO_CAMP, camps_of, evidence, from_scores
from .marks import Marks

SEEDS = 8  # For each camp, where there are that many.
FEWEST = 3  # A camp with fewer than this is allowed the next lower purity.
PURITIES = (0.85, 0.75)
MIN_WITNESSES = 4
WITNESS = 0.9  # The membership that makes an account a witness for its camp.
MIN_REPOSTERS = 10  # An account that fewer repost may be a private person.


@dataclass(frozen=True)
class Leanings:
    """Says which camp uses each mark, judging its users by their posts that do not have it."""

    users: csr_array  # Accounts by marks.
    witnesses: Floats  # Marks by camps: the users whom their other posts put in that camp.
    purity: Floats  # Marks by camps.
    posts: Floats  # Posts by camps: how strongly the post's marks speak for each.


def leanings(marks: Marks, member: Floats) -> Leanings:
    """Measure every mark. A tag would otherwise vouch for itself, and for those beside it."""
    users, count = marks.users(), member.shape[1]
    owner = np.repeat(np.arange(len(member)), np.diff(users.indptr))
    keys = marks.account[marks.posts] << 32 | marks.columns
    entry = np.searchsorted(owner << 32 | users.indices, keys)  # Of each use.
    # An account's mark counts once, shared among the posts that have it.
    portion = 1 / np.bincount(entry, minlength=users.nnz)[entry]
    own = evidence(users, member)
    whole = own[entry]
    by_use = np.column_stack([whole, np.ones(len(entry))]) * portion[:, None]
    by_post = _sums(marks.posts, by_use, len(marks.account))
    by_account = _sums(marks.account, by_post, len(member))
    rest = by_account[owner] - _sums(entry, by_post[marks.posts], users.nnz)
    # Most accounts post once, and the busy ones are no fair sample of a hashtag's users. So an
    # account with no other post, and no repost, is judged by the marks that it put beside the tag.
    reposts = users @ (kinds(marks.terms) == Kind.REPOST)
    alone = np.flatnonzero((rest[:, -1] < 1e-6) & (reposts[owner] == 0))
    rest[alone] = by_account[owner[alone]] - np.column_stack([own[alone], np.ones(len(alone))])
    camp = camps_of(from_scores(rest[:, :-1], rest[:, -1]), WITNESS)
    known = camp != NO_CAMP
    witnesses = _sums(users.indices[known], np.eye(count)[camp[known]], len(marks.terms))
    # A large camp must not own a mark that a small one uses at the same rate.
    rates = witnesses / witnesses.sum(axis=0).clip(1)
    fair = rates / rates.sum(axis=1, keepdims=True).clip(1e-12)
    total = witnesses.sum(axis=1, keepdims=True)
    purity = (np.minimum(witnesses, fair * total) + 1) / (total + 2) * (total >= MIN_WITNESSES)
    return Leanings(users, witnesses, purity, _sums(marks.posts, whole, len(marks.account)))


def choose_seeds(
    marks: Marks, found: Leanings, camp: Indices, named: np.ndarray
) -> list[list[int]]:
    """Return as many columns for one camp as for another, or none for a camp that has no seed."""
    kind, used = kinds(marks.terms), found.users.sum(axis=0)
    spam = marks.origins.spam(marks.posts, marks.columns, len(marks.terms))
    fit = ((kind == Kind.HASHTAG) & ~spam) | ((kind == Kind.REPOST) & (used >= MIN_REPOSTERS))
    pickers = [
        _Picker(found.users[np.flatnonzero(camp == number)], purity * (fit & named))
        for number, purity in enumerate(found.purity.T)
    ]
    seeded = [picker for picker in pickers if len(picker.columns)]
    each = min([SEEDS, *(len(picker.columns) for picker in seeded)])
    # Shares lean towards the camp whose seeds reach most of it. So the one that is behind picks
    # for reach, and the others then make up their number with well-used marks that add little.
    while seeded and len((behind := min(seeded, key=_Picker.reach)).picked) < each:
        behind.pick_widest()
    for picker in seeded:
        while len(picker.picked) < each:
            picker.pick_overlapping()
    return [
        sorted(picker.columns[picker.picked].tolist(), key=lambda column: -used[column])
        for picker in pickers
    ]


class _Picker:
    """Picks one camp's seeds from the marks that are pure enough."""

    def __init__(self, users: csr_array, purity: Floats) -> None:
        purity = purity * (users.sum(axis=0) > 0)
        least = next((p for p in PURITIES if (purity >= p).sum() >= FEWEST), PURITIES[-1])
        self.columns = np.flatnonzero(purity >= least)
        self.picked: list[int] = []
        self._users = users[:, self.columns]
        self._worth = purity[self.columns] - least + 0.02
        self._missed = np.ones(len(users.indptr) - 1)

    def reach(self) -> float:
        return 1 - float(self._missed.mean())

    def pick_widest(self) -> None:
        self._pick((self._users.T @ self._missed + 0.1) * self._worth)

    def pick_overlapping(self) -> None:
        reached, missed = self._users.T @ (1 - self._missed), self._users.T @ self._missed
        self._pick((reached + 1) / np.sqrt(missed + 1) * self._worth)

    def _pick(self, scores: Floats) -> None:
        scores[self.picked] = -1
        self.picked.append(int(scores.argmax()))
        self._missed[self._users[:, self.picked[-1:]].sum(axis=1) > 0] = 0


def _sums(groups: np.ndarray, values: Floats, size: int) -> np.ndarray:
    return np.column_stack([np.bincount(groups, column, size) for column in values.T])
