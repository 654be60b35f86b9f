"""A method's answers against the labels in the archive."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec import Struct

from ...models.campaign.schema import Campaign
from ...models.measures.intervals import Share
from ...streams.engine import Engine
from ...streams.ingest.events import Event
from ...streams.results.summary import Summary
from .classification import Bin, binned, ratio
from .labelled import label_key

NONE = "none"  # The label of what backs no faction.
_NO_SIDE = ""  # As the exports give it.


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

    def __init__(self, campaign: Campaign, events: Sequence[Event], engine: Engine) -> None:
        self._sides = [*campaign.factions, _NO_SIDE]
        sides = {NONE: _NO_SIDE} | {label_key(name): name for name in campaign.factions}
        ordered = sorted((e for e in events if e.label), key=lambda e: (e.version, e.label))
        given = {(event.author, event.id): event.label for event in ordered}
        held = [(row.author, row.id) for row in engine.posts()] if given else []
        keys = {post: label_key(given.get(post, "")) for post in held}
        self._posts = {post: sides[key] for post, key in keys.items() if key in sides}
        votes = defaultdict(Counter)
        for (author, _), side in self._posts.items():
            votes[author][side] += 1
        leaders = {author: count.most_common(2) for author, count in votes.items()}
        self._accounts = {
            author: top[0][0]
            for author, top in leaders.items()
            if len(top) == 1 or top[0][1] > top[1][1]
        }
        sizes, blank = Counter(self._accounts.values()), list(keys.values()).count("")
        partisans = sizes.total() - sizes[_NO_SIDE]
        self.labels = Labels(
            posts=len(self._posts),
            accounts=sizes.total(),
            shares={name: sizes[name] / max(partisans, 1) for name in campaign.factions},
            unlabelled=blank,
            other=len(held) - blank - len(self._posts),
            unaligned=sizes[_NO_SIDE] / max(sizes.total(), 1),
        )

    def errors(self, engine: Engine, summary: Summary) -> LabelErrors | None:
        """Score the engine's present answers, if any account has a label."""
        if not self._accounts:
            return None
        labels, posts = self.labels, self._posts
        rows = [
            (self._accounts[r.account], r) for r in engine.accounts() if r.account in self._accounts
        ]
        pairs = Counter((true, row.faction) for true, row in rows)
        placed = [(row.confidence, row.faction == true) for true, row in rows if row.faction]
        shares = [(labels.shares[name], score) for name, score in summary.factions.items()]
        return LabelErrors(
            _agreement(Counter((posts.get((r.author, r.id)), r.faction) for r in engine.posts())),
            _agreement(pairs),
            *_misses(shares if labels.unaligned < 1 else []),
            *_misses([(labels.unaligned, summary.unaligned)] if labels.unaligned else []),
            confusion=[[pairs[true, said] for said in self._sides] for true in self._sides],
            calibration_curve=binned(*np.array(placed, float).reshape(-1, 2).T),
        )


def _misses(pairs: Iterable[tuple[float, Share]]) -> tuple[float | None, bool | None]:
    """Give the mean error in points, and whether each true share is inside its interval."""
    known = [(true, s.share, s.low or 0, s.high or 0) for true, s in pairs if s.share is not None]
    error = ratio(100 * sum(abs(true - said) for true, said, _, _ in known), len(known))
    return error, all(low <= true <= high for true, _, low, high in known) if known else None


def _agreement(pairs: Counter) -> Agreement:
    """`pairs` counts each label with each answer. None stands for no label."""
    labelled = [(true, said, count) for (true, said), count in pairs.items() if true is not None]
    total = sum(count for _, _, count in labelled)
    right = sum(count for true, said, count in labelled if true == said)
    wrong = sum(count for true, said, count in labelled if said and true != said)
    placed = right - pairs[_NO_SIDE, _NO_SIDE]
    undecided = total - right - wrong
    return Agreement(right / total, wrong / total, undecided / total, ratio(placed, placed + wrong))
