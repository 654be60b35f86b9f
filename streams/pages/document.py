"""What a page says, apart from whether a browser, a file or a terminal shows it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from .colours import Colour
from .markup import Node

Tone = Literal["plain", "good", "wait", "warn", "bad"]


@dataclass(frozen=True)
class Note:
    """A paragraph. Any tone but "plain" makes it stand out."""

    text: str
    tone: Tone = "plain"
    lead: str = ""  # Its first words, in bold.


@dataclass(frozen=True)
class Facts:
    """A row of figures, each with its name."""

    figures: dict[str, str]


@dataclass(frozen=True)
class Listing:
    """Text to be copied exactly, such as a command."""

    title: str
    text: str


@dataclass(frozen=True)
class Table:
    """Rows of text. The first cell of each names the row."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    title: str = ""
    shades: Sequence[Sequence[float]] = ()  # From 0 to 1, for each cell after a row's first.


class Key(NamedTuple):
    """Names a bar or a line, and gives its figure."""

    name: str
    colour: Colour | None = None
    figure: str = ""
    remark: str = ""
    symbol: str = ""  # Also drawn at the end of its line, so that colour is not the only clue.


@dataclass(frozen=True)
class Strip:
    """One bar or plot. Its marks are placed across it in percent, and down it in pixels."""

    marks: Sequence[Node]
    height: int
    key: Key | None = None
    left: int = 0  # Pixels kept free for labels.
    right: int = 0


class Readout(NamedTuple):
    """What the legend says while a reader points at one time."""

    across: float  # From 0 to 1.
    time: str
    caption: str
    figures: list[str]


@dataclass(frozen=True)
class Chart:
    """A picture, as strips that are stacked in a page or in a file of its own."""

    title: str
    about: str
    strips: Sequence[Strip]
    legend: Sequence[Key] = ()
    readouts: Sequence[Readout] = ()
    size: Literal["full", "half", "lead"] = "full"
    spoken: str = ""  # What a terminal says in its place.


Part = Note | Facts | Listing | Table | Chart


@dataclass(frozen=True)
class Section:
    """One card of a page. It is left out if it has no parts."""

    name: str
    title: str
    about: str
    parts: Sequence[Part]
    terms: Sequence[str] = ()  # Those of the glossary that it uses.
    kicker: str = ""  # A line above the title.

    def charts(self) -> Iterator[tuple[str, Chart]]:
        """Yield each chart, with the name of its file."""
        charts = (part for part in self.parts if isinstance(part, Chart))
        return ((f"{self.name}-{place}", chart) for place, chart in enumerate(charts, 1))


@dataclass(frozen=True)
class Document:
    """A whole page."""

    title: str
    sections: Sequence[Section]
    small_print: str  # The period and the caveats, which go with every chart that is downloaded.
