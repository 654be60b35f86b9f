"""The published shapes: the summary and the time series. Times are ISO 8601 in UTC."""

from datetime import UTC, datetime

import msgspec
from msgspec import Struct

from ...models.methods.diagnostics import Diagnostics
from ...models.primitives.errors import InputError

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


class ModelState(Struct):
    version: int  # 0 until the first training has finished.
    iteration: int
    settled: bool
    trained: str | None
    error: str | None  # Why the latest retraining failed, if it did.
    seeds_changed: list[str]  # When.


class AccountCounts(Struct):
    seen: int
    decided: int
    undecided: int
    located: int  # Placed in one of the campaign's regions.


class PostCounts(Struct):
    counted: int
    classified: int
    duplicate: int  # Further copies and versions of the posts counted.
    removed: int  # Deleted, of a closed account, over an account's cap, or expired.
    skipped: dict[str, int]


class Gap(Struct):
    start: str
    end: str
    reason: str


class Source(Struct):
    last_post: str | None  # When the newest post reached the topic.
    silent: bool
    gaps: list[Gap]


class Stream(Struct):
    partitions: int
    missing: list[int]  # Partitions whose figures are absent or out of date.
    lag: int  # Records not yet read.
    posts_per_second: float
    expire_days: float | None  # None in a replay, which expires nothing.
    expired: int


class Summary(Struct, kw_only=True):
    schema: int = SCHEMA
    campaign: str
    method: str
    time: str
    model: ModelState
    factions: dict[str, FactionScore]
    leader: str | None  # None if there are no shares or it is too close to call.
    accounts: AccountCounts
    posts: PostCounts
    window: Window | None
    regions: dict[str, Group]
    moves: list[Move] = []
    source: Source
    stream: Stream
    findings: Diagnostics
    notes: list[str]  # Whatever a reader must know before quoting the shares.


class Point(Struct):
    time: str
    cumulative: Group
    window: Group


class Series(Struct, kw_only=True):
    schema: int = SCHEMA
    window_hours: float
    points: list[Point]


class _Versioned(Struct):
    schema: int


def read_summary(data: bytes) -> Summary:
    if (schema := msgspec.json.decode(data, type=_Versioned).schema) > SCHEMA:
        raise InputError(
            f"This summary has schema {schema}, and this release reads up to {SCHEMA}. "
            "Upgrade factionwatch."
        )
    return msgspec.json.decode(data, type=Summary)


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds").replace("+00:00", "Z")
