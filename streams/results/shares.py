"""The published shapes of shares: overall, by group and over time. Times are ISO 8601 in UTC."""

from msgspec import Struct, field

from ...models.analysis.shapes import Separation, Story
from ...models.measures.intervals import Share, no_share
from ...models.measures.validation import Basis

SCHEMA = 1


class FactionScore(Share):
    """A faction's share of the accounts that back some faction, and its counts."""

    accounts: int
    posts: int
    post_share: float | None  # The faction's part of the classified posts.
    colour: str | None


class Group(Struct):
    """A window of time or a region. A group too small to hide one account is withheld."""

    accounts: int | None  # None if withheld.
    factions: dict[str, Share]
    unaligned: Share = field(default_factory=no_share)  # The part that backs no faction.


class Window(Group, kw_only=True):
    """The trailing window of time."""

    hours: float
    end: str


class Move(Struct):
    """The faction that gained most, from the window before to the trailing one."""

    region: str | None  # None for all accounts.
    faction: str
    before: Share
    after: Share
    clear: bool  # Whether the two intervals are apart.


class Point(Struct):
    """The shares up to one time, and in the window that ends then."""

    time: str
    cumulative: Group
    window: Group
    polarization: Separation | None = None  # In the window.
    story: Story | None = None


class Series(Struct, kw_only=True):
    """The shares over time."""

    schema: int = SCHEMA
    window_hours: float
    points: list[Point]
    basis: Basis = Basis()
