"""The published shapes of shares: overall, by group and over time. Times are ISO 8601 in UTC."""

from msgspec import Struct

SCHEMA = 1


class Share(Struct):
    """All three are None while there is no evidence."""

    share: float | None
    low: float | None
    high: float | None


class FactionScore(Share):
    accounts: int
    posts: int
    post_share: float | None  # The faction's part of the classified posts.
    colour: str | None


class Group(Struct):
    """A window of time or a region. A group too small to hide one account is withheld."""

    accounts: int | None  # None if withheld.
    factions: dict[str, Share]


class Window(Group):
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
    time: str
    cumulative: Group
    window: Group


class Series(Struct, kw_only=True):
    schema: int = SCHEMA
    window_hours: float
    points: list[Point]
