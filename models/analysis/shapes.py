"""The published shapes of polarization, of what moved, and of organised activity.

All are aggregates. docs/polarization.md says what each means and where it appears.
"""

from datetime import datetime
from typing import Literal

from msgspec import Struct, field


class Measure(Struct):
    """How separate the sides are: 0 if no more than by chance, 1 if they share nothing."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    reason: str | None = None  # Why there is no value.


class Separation(Struct, kw_only=True):
    """The two measures of polarization."""

    language: Measure = field(default_factory=Measure)
    reposts: Measure = field(default_factory=Measure)


class Pair(Separation, kw_only=True):
    """The measures between two factions alone."""

    factions: tuple[str, str]


class Positions(Struct):
    """A histogram of the accounts' positions along the main line of division."""

    edges: list[float]  # One more than `parts`. The outer bins also take all that lies beyond.
    parts: list[float]  # Of the accounts that have a position. They sum to 1.
    factions: dict[str, float]  # Where each faction's typical account lies.


class Reposting(Struct):
    """Whom one faction's seeded accounts repost. A source goes by its other reposters' faction."""

    factions: dict[str, float]  # With `mixed`, these sum to 1.
    mixed: float  # Sources with no one faction as their audience.


class Polarization(Separation, kw_only=True):
    """How far apart the factions are, over all the posts held."""

    window: Separation | None = None  # In the trailing window. None if posts have no times.
    pairs: list[Pair] = []  # Empty with two factions.
    trend: str | None = None  # A sentence, only if polarization clearly rose or fell.
    positions: Positions | None = None
    reposting: dict[str, Reposting] = {}  # By the faction that reposts.


class Surge(Struct):
    """A term that far more of a faction's accounts used in one window than in the one before."""

    term: str  # Such as "#voteoak", "acorn" or "RT @oaknews".
    kind: Literal["hashtag", "term", "repost"]
    faction: str | None  # None for accounts that are undecided or unaligned.
    accounts: int  # Those of the faction that used it in the window.
    before: int | None  # None if the window before cannot be compared with this one.


class Split(Struct):
    """A faction's change of share from the window before, in two parts that add up to it."""

    change: float
    turnover: float  # From accounts that arrived or left.
    conversion: float  # From accounts that posted in both windows, and changed.


class Story(Struct):
    """What moved in the window that runs from `start` to `end`."""

    start: datetime
    end: datetime
    accounts: int  # Active in the window.
    surges: list[Surge]  # The strongest first.
    splits: dict[str, Split]  # By faction. Empty if the windows cannot be compared.
    reason: str | None = None  # Why they cannot.


class Burst(Struct):
    """Many accounts posted the same or nearly the same text as their own."""

    start: datetime | None  # Nine in ten copies fall between these. None if they have no times.
    end: datetime | None
    accounts: int
    faction: str | None  # The side that the text pushes, if any.
    hashtags: list[str]
    shares_with: dict[str, float]  # If each of its accounts had a whole vote.
    shares_without: dict[str, float]  # If none of its copies had been posted.


class Ring(Struct):
    """A group of accounts that again and again reposted the same posts within seconds."""

    start: datetime
    end: datetime
    accounts: int
    posts: int  # How many different posts they reposted together.
    faction: str | None  # That of most of its accounts, if any.


class Coordination(Struct):
    """What was observed of organised activity. None of it shows that an account is automated."""

    accounts: int | None = None  # Those in a burst. None under a method that looks for none.
    bursts: list[Burst] = []  # The largest first.
    rings: list[Ring] = []
    reason: str | None = None  # Why rings cannot be looked for.


class Moment(Struct):
    """The analysis of the window that ends at one point of the series."""

    time: float
    polarization: Separation
    story: Story | None = None


class Analysis(Struct):
    """All that is worked out from a training sample, beside the model."""

    polarization: Polarization = field(default_factory=Polarization)
    coordination: Coordination = field(default_factory=Coordination)
    moments: list[Moment] = []
