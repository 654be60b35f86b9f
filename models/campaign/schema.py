"""The campaign's settings. A field's description is the remedy shown when its value is wrong."""

import re
from typing import Annotated, Literal

import msgspec
import xxhash
from msgspec import Meta, Struct, field

from ..text.tokens import fold

MethodName = Literal[
    "accounts", "iom-nn", "hashtags", "supervised", "sentiment", "adaptive", "emoji"
]
Keywords = Annotated[
    tuple[str, ...], Meta(description='a list of hashtags, @accounts or words: ["#voteoak"]')
]
Percentage = Annotated[float, Meta(gt=0, le=100, description="a percentage, such as 48.2")]
Percentages = Annotated[
    dict[str, Percentage], Meta(description="a percentage for each faction: { Oak = 48.2 }")
]
Count = Annotated[int, Meta(ge=1, le=10**10, description="a whole number, 1 or more")]
Few = Annotated[int, Meta(ge=1, le=1024, description="a whole number from 1 to 1024")]
Fraction = Annotated[float, Meta(gt=0, lt=1, description="a number between 0 and 1")]
Period = Annotated[float, Meta(gt=0, le=10**6, description="a number above 0, up to a million")]
Name = Annotated[str, Meta(min_length=1, max_length=200, description='text in quotes: "Trees"')]
Colour = Annotated[str, Meta(pattern="^#[0-9a-fA-F]{6}$", description='a colour: "#0072b2"')]
Topic = Annotated[
    str,
    Meta(pattern=r"^[A-Za-z0-9._-]{1,200}$", description="letters, digits, dots and hyphens"),
]
Languages = Annotated[
    tuple[Annotated[str, Meta(pattern="^[A-Za-z]{2,3}([-_][A-Za-z0-9]+)*$")], ...],
    Meta(description='a list of language codes: ["en", "es"]'),
]
Sheets = Annotated[
    str | tuple[str, ...], Meta(description='the path of a sheet, or a list: ["sheet.csv"]')
]


class Faction(Struct, frozen=True):
    """One side, and the keywords that point to it."""

    seeds: Keywords
    against: Keywords = ()
    mentions: Keywords = ()
    colour: Colour | None = None
    result: Percentage | None = None


class Region(Struct, frozen=True):
    """A place for which shares are given, and how to recognise it in a profile."""

    places: Annotated[tuple[Name, ...], Meta(description='a list of names: ["CO", "Denver"]')] = ()
    population: Count | None = None
    results: Percentages = {}
    polls: Percentages = {}


class IomNnSettings(Struct, frozen=True):
    """The parameters of the IOM-NN paper."""

    features: Literal["words", "hashtags"] = "words"
    threshold: Fraction = 0.9
    min_increment: Fraction = 0.05
    max_iterations: Few = 5
    runs: Few = 5
    hidden_units: Few = 32
    vocabulary: Count = 5000
    min_posts: Count = 1
    max_posts: Count | None = None
    majority: Fraction = 2 / 3


class Campaign(Struct, frozen=True, kw_only=True):
    """One question that is being monitored: its factions, their seeds and its settings."""

    name: Name
    factions: dict[str, Faction]
    topic: Topic | None = None
    languages: Languages = ()
    keywords: Keywords = ()
    ignore: Keywords = ()
    neutral: Keywords = ()
    method: MethodName = "accounts"
    model: Annotated[str, Meta(description="the path of a file saved by `train`")] | None = None
    labels: Sheets = ()
    retrain_seconds: Period = 30.0
    window_hours: Period | None = None  # A day, or less for a short event. See `timeline_of`.
    expire_days: Period = 180.0
    silent_seconds: Period = 300.0
    partitions: Few = 6
    iom_nn: IomNnSettings = field(name="iom-nn", default_factory=IomNnSettings)
    regions: dict[str, Region] = {}
    polls: Annotated[
        dict[str, Percentages], Meta(description="one table a poll: [polls.Average] Oak = 45.0")
    ] = {}

    @property
    def faction_names(self) -> list[str]:
        """The factions' names, in the order that every array of factions uses."""
        return list(self.factions)

    @property
    def sheets(self) -> tuple[str, ...]:
        """The paths in `labels`, which may hold one or a list."""
        return (self.labels,) if isinstance(self.labels, str) else self.labels

    @property
    def posts_topic(self) -> str:
        """The Kafka topic that collectors write to."""
        slug = re.sub("[^a-z0-9]+", "-", fold(self.name)).strip("-")
        # A name in another script leaves no letters that Kafka accepts.
        suffix = "" if fold(self.name).isascii() else xxhash.xxh32_hexdigest(self.name.encode())
        return self.topic or "-".join(filter(None, [slug, suffix])) or "posts"

    def with_method(self, method: MethodName | None) -> Campaign:
        """Return the campaign with another method, or as it is if none is given."""
        return msgspec.structs.replace(self, method=method or self.method)
