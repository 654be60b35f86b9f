"""The summary, as it is published. Times are ISO 8601 in UTC."""

import msgspec
from msgspec import Struct, field

from ...models.analysis.shapes import Coordination, Polarization, Story
from ...models.measures.validation import Basis, Validation
from ...models.methods.diagnostics import Diagnostics
from ...models.primitives.errors import InputError
from .health import Source, Stream
from .shares import SCHEMA, FactionScore, Group, Move, Share, Window, no_share


class ModelState(Struct):
    """The model behind the shares."""

    version: int  # 0 until the first training has finished.
    iteration: int
    settled: bool
    trained: str | None
    error: str | None  # Why the latest retraining failed, if it did.
    seeds_changed: list[str]  # When.


class AccountCounts(Struct):
    """How many accounts there are, and how many have a verdict."""

    seen: int
    decided: int
    undecided: int
    located: int  # Placed in one of the campaign's regions.


class PostCounts(Struct):
    """What became of the posts received."""

    counted: int
    classified: int
    duplicate: int  # Further copies and versions of the posts counted.
    removed: int  # Deleted, of a closed account, over an account's cap, or expired.
    skipped: dict[str, int]


class Period(Struct):
    """The times of the oldest and the newest of the posts that state one."""

    start: str
    end: str


class Summary(Struct, kw_only=True):
    """All the figures of a campaign at one moment."""

    schema: int = SCHEMA
    campaign: str
    method: str
    time: str
    model: ModelState
    factions: dict[str, FactionScore]
    leader: (
        str | None
    )  # None if there are no shares, there is a caveat, or it is too close to call.
    caveat: str | None = None  # What is wrong with the seeds, if the shares must not be quoted.
    unaligned: Share = field(default_factory=no_share)  # The part of all accounts that backs none.
    basis: Basis = Basis()
    validation: Validation | None = None  # None unless a coded sample corrects the shares.
    coordination: Coordination = field(default_factory=Coordination)
    polarization: Polarization = field(default_factory=Polarization)
    story: Story | None = None  # What moved in the trailing window, as of the last training.
    accounts: AccountCounts
    posts: PostCounts
    period: Period | None = None
    window: Window | None
    regions: dict[str, Group]
    moves: list[Move] = []
    source: Source
    stream: Stream
    findings: Diagnostics
    notes: list[str]  # Whatever a reader must know before quoting the shares.


class _Versioned(Struct):
    schema: int


def read_summary(data: bytes) -> Summary:
    """Decode a published summary, unless a later release wrote it."""
    if (schema := msgspec.json.decode(data, type=_Versioned).schema) > SCHEMA:
        raise InputError(
            f"This summary has schema {schema}, and this release reads up to {SCHEMA}. "
            "Upgrade factionwatch."
        )
    return msgspec.json.decode(data, type=Summary)
