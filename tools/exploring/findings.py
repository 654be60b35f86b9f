"""What `explore` finds, in the shape that `--json` prints."""

from msgspec import Struct


class Tally(Struct):
    """A hashtag or an account, and how many accounts tag, mention or repost it."""

    term: str
    accounts: int


class Quote(Struct):
    """A post, and how many accounts posted or reposted its text."""

    text: str
    accounts: int


class Volume(Struct):
    """The posts from one time until the next."""

    time: str
    posts: int


class Overview(Struct):
    """Describes an archive as a whole."""

    posts: int
    accounts: int
    first: str | None
    last: str | None
    undated: int
    languages: dict[str, int]  # Posts, by the language that they state, or "unknown".
    volume: list[Volume]
    hashtags: list[Tally]
    reposted: list[Tally]
    shared: list[Quote]


class Seed(Struct):
    """A suggested seed."""

    term: str
    accounts: int
    purity: float  # The part of its users whom their other posts put in the same camp.


class Camp(Struct):
    """A group of accounts that tag, mention and repost the same things."""

    name: str
    accounts: int
    marks: list[Tally]
    posts: list[Quote]
    seeds: list[Seed]
    reach: float  # The part of its accounts that use one of the seeds.


class Users(Struct):
    """The accounts of one faction or camp that use a term."""

    faction: str | None  # None for the undecided.
    accounts: int
    out_of: int
    posts: list[Quote]


class Term(Struct):
    """Tells who uses a term."""

    term: str
    accounts: int
    posts: int
    spam: bool
    users: list[Users]


class Findings(Struct):
    """All that one run of `explore` found."""

    archive: Overview
    suggested: int | None = None  # The number of camps, or None if there are no clear ones.
    separation: float | None = None
    camps: list[Camp] = []
    terms: list[Term] = []
    notes: list[str] = []
