"""A method's answers against the labels in the archive."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from ...models.campaign.schema import Campaign
from ...streams.engine import Engine
from ...streams.ingest.events import Event
from ...streams.results.summary import Summary
from .classification import ratio
from .labelled import label_key


class Agreement(Struct):
    """Fractions of the labelled posts or accounts."""

    accuracy: float  # Undecided counts as not right.
    wrong: float
    undecided: float
    accuracy_when_decided: float | None


class LabelErrors(Struct):
    posts: Agreement
    accounts: Agreement
    share_error: float | None  # The mean over the factions, in points.
    covered: bool | None  # Whether every true share is inside its interval.


class Labels(Struct):
    posts: int
    accounts: int
    shares: dict[str, float]  # Of the labelled accounts.
    unlabelled: int  # Posts held with an empty label.
    other: int  # Posts held whose label is no faction.


class Truth:
    """The labels of the posts that the engine holds. An account has its posts' commonest."""

    def __init__(self, campaign: Campaign, events: Sequence[Event], engine: Engine) -> None:
        factions = {label_key(name): name for name in campaign.factions}
        ordered = sorted((e for e in events if e.label), key=lambda e: (e.version, e.label))
        given = {(event.author, event.id): event.label for event in ordered}
        held = [(row.author, row.id) for row in engine.posts()] if given else []
        keys = {post: label_key(given.get(post, "")) for post in held}
        self._posts = {post: factions[key] for post, key in keys.items() if key in factions}
        votes = defaultdict(Counter)
        for (author, _), faction in self._posts.items():
            votes[author][faction] += 1
        leaders = {author: count.most_common(2) for author, count in votes.items()}
        self._accounts = {
            author: top[0][0]
            for author, top in leaders.items()
            if len(top) == 1 or top[0][1] > top[1][1]
        }
        sizes, blank = Counter(self._accounts.values()), list(keys.values()).count("")
        shares = {name: sizes[name] / max(sizes.total(), 1) for name in campaign.factions}
        other = len(held) - blank - len(self._posts)
        self.labels = Labels(len(self._posts), sizes.total(), shares, blank, other)

    def errors(self, engine: Engine, summary: Summary) -> LabelErrors | None:
        if not self._accounts:
            return None
        pairs = [
            (self.labels.shares[name], score.share, score.low or 0, score.high or 0)
            for name, score in summary.factions.items()
            if score.share is not None
        ]
        return LabelErrors(
            _agreement((self._posts.get((r.author, r.id)), r.faction) for r in engine.posts()),
            _agreement((self._accounts.get(r.account), r.faction) for r in engine.accounts()),
            ratio(100 * sum(abs(true - said) for true, said, _, _ in pairs), len(pairs)),
            all(low <= true <= high for true, _, low, high in pairs) if pairs else None,
        )


def _agreement(pairs: Iterable[tuple[str | None, str]]) -> Agreement:
    outcomes = Counter(true == said if said else None for true, said in pairs if true)
    right, wrong, undecided = (outcomes[key] / outcomes.total() for key in (True, False, None))
    return Agreement(right, wrong, undecided, ratio(right, right + wrong))
