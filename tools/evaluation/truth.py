"""A method's answers against the labels in the archive."""

from collections.abc import Iterable
from operator import itemgetter

import numpy as np
from msgspec import Struct

from ...models.campaign.schema import Campaign
from ...models.measures.intervals import Share
from ...models.measures.verdicts import UNDECIDED
from ...models.methods.volume import sole_best
from ...streams.engine import Engine
from ...streams.results.export_columns import MISSING, Column
from ...streams.results.summary import Summary
from .classification import Bin, binned, ratio
from .given import OTHER, UNLABELLED, Given
from .keys import Keys, post_keys, text_keys

CHUNK = 30_000  # Rows that are strings at once.
_NO_LABELS = np.empty(0, int), np.empty(0, int)


class Agreement(Struct):
    """Fractions of the labelled posts or accounts. For one labelled as none, no side is right."""

    accuracy: float  # Undecided counts as not right.
    wrong: float
    undecided: float
    accuracy_when_decided: float | None  # Of those that were given a side.


class LabelErrors(Struct):
    """How one method fared against the labels."""

    posts: Agreement
    accounts: Agreement
    share_error: float | None  # The mean over the factions, in points.
    covered: bool | None  # Whether every true share is inside its interval.
    unaligned_error: float | None  # In points. None unless some account is labelled as none.
    unaligned_covered: bool | None
    confusion: list[list[int]]  # Accounts, by label and by answer: the factions, and then none.
    calibration_curve: list[Bin]  # Of the accounts given a side, which its `posts` count.


class Labels(Struct):
    """What the labels say."""

    posts: int
    accounts: int
    shares: dict[str, float]  # Of the accounts labelled as a faction.
    unlabelled: int  # Posts held with an empty label.
    other: int  # Posts held whose label is neither a faction nor none.
    unaligned: float  # The part of the labelled accounts that are labelled as none.


class Truth:
    """The labels of the posts that the engine holds. An account has its posts' commonest."""

    def __init__(self, campaign: Campaign, given: Given, engine: Engine) -> None:
        self._sides = len(campaign.factions) + 1  # The factions, and then none.
        posts, accounts = _labels(given, engine, self._sides) if len(given.posts) else _NO_LABELS
        self._posts, self._accounts = posts, accounts  # In the order of the engine's exports.
        *partisans, unaligned = np.bincount(accounts[accounts >= 0], minlength=self._sides).tolist()
        shares = np.array(partisans) / max(sum(partisans), 1)
        self.labels = Labels(
            posts=int((posts >= 0).sum()),
            accounts=sum(partisans) + unaligned,
            shares=dict(zip(campaign.factions, shares.tolist(), strict=True)),
            unlabelled=int((posts == UNLABELLED).sum()),
            other=int((posts == OTHER).sum()),
            unaligned=unaligned / max(sum(partisans) + unaligned, 1),
        )

    def errors(self, engine: Engine, summary: Summary) -> LabelErrors | None:
        """Score the engine's present answers, if any account has a label."""
        if not (labels := self.labels).accounts:
            return None
        exports, true = engine.exports(), self._accounts
        by_post = self._confusion(self._posts, self._answers(exports.posts()["faction"]))
        accounts = exports.accounts(with_reasons=False)
        said = self._answers(accounts["faction"])
        confusion, placed = self._confusion(true, said), (true >= 0) & (said < self._sides - 1)
        confidence = np.array(accounts["confidence"].take(placed).cells(), float)
        shares = [(labels.shares[name], score) for name, score in summary.factions.items()]
        return LabelErrors(
            _agreement(by_post),
            _agreement(confusion),
            *_misses(shares if labels.unaligned < 1 else []),
            *_misses([(labels.unaligned, summary.unaligned)] if labels.unaligned else []),
            confusion=confusion.tolist(),
            calibration_curve=binned(confidence, (said == true)[placed]),
        )

    def _answers(self, factions: Column) -> np.ndarray:
        assert factions.codes is not None
        return np.where(factions.codes == MISSING, self._sides - 1, factions.codes)

    def _confusion(self, true: np.ndarray, said: np.ndarray) -> np.ndarray:
        pairs = (true.astype(np.int32) * self._sides + said)[true >= 0]
        return np.bincount(pairs, minlength=self._sides**2).reshape(self._sides, -1)


def column_keys(column: Column) -> Keys:
    """Return the key of each id in a column of an export."""
    parts = (column.take(slice(at, at + CHUNK)) for at in range(0, column.size + 1, CHUNK))
    return np.concatenate([text_keys(part.cells()) for part in parts])


def _labels(given: Given, engine: Engine, sides: int) -> tuple[np.ndarray, np.ndarray]:
    """The label of each post that is held, and of each account. A tie is no label."""
    accounts = column_keys(engine.exports().accounts(with_reasons=False)["account"])
    authors, ids = map(column_keys, itemgetter("author", "id")(engine.exports().posts()))
    keys = post_keys(authors, ids)
    at = given.posts.searchsorted(keys).clip(max=len(given.posts) - 1)
    posts = np.where(given.posts[at] == keys, given.labels[at], UNLABELLED)
    order, votes = np.argsort(accounts), np.zeros((len(accounts), sides), np.int32)
    voters = order[accounts[order].searchsorted(authors[posts >= 0])]
    np.add.at(votes, (voters, posts[posts >= 0]), np.int32(1))
    return posts, np.where(sole_best(votes) == UNDECIDED, UNLABELLED, votes.argmax(axis=1))


def _misses(pairs: Iterable[tuple[float, Share]]) -> tuple[float | None, bool | None]:
    """Give the mean error in points, and whether each true share is inside its interval."""
    known = [(true, s.share, s.low or 0, s.high or 0) for true, s in pairs if s.share is not None]
    error = ratio(100 * sum(abs(true - said) for true, said, _, _ in known), len(known))
    return error, all(low <= true <= high for true, _, low, high in known) if known else None


def _agreement(confusion: np.ndarray) -> Agreement:
    """`confusion` counts each label with each answer, and ends with none."""
    total, right = int(confusion.sum()), int(confusion.trace())
    placed = right - int(confusion[-1, -1])
    wrong = int(confusion[:, :-1].sum()) - placed
    undecided = total - right - wrong
    return Agreement(right / total, wrong / total, undecided / total, ratio(placed, placed + wrong))
