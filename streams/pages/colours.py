"""Gives each faction a colour of its own, in one shade for a light page and one for a dark."""

import colorsys
import math
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import chain, count
from typing import NamedTuple

Channels = tuple[float, ...]

# Okabe and Ito's colour-blind-safe colours, and then six from Paul Tol's muted and light schemes.
PALETTE = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
    *("#332288", "#999933", "#882255", "#777777", "#aa4499", "#44bb99"),
)
MIN_DISTANCE = 90  # From a colour that the campaign chose, in red, green and blue.
MIN_CONTRAST = 2.2
_GOLDEN_RATIO = 0.618


class Colour(NamedTuple):
    """A colour as it shows on a light page and on a dark one."""

    light: str
    dark: str

    @property
    def attributes(self) -> dict[str, str]:
        """What makes it an element's `currentColor`. A chart's file keeps only the first."""
        return {"color": self.light, "style": f"color:light-dark({self.light},{self.dark})"}


INK = Colour("#16191f", "#eef1f5")
MUTED = Colour("#5a6270", "#9ca6b5")
RULE = Colour("#e3e2dd", "#2a303b")
CARD = Colour("#ffffff", "#171b22")


def colours_of(chosen: Mapping[str, str | None]) -> dict[str, Colour]:
    """Keep each colour that is given, and find another, never used twice, where there is none."""
    taken = [_channels(colour) for colour in chosen.values() if colour]

    def clashes(colour: str) -> bool:
        return any(math.dist(_channels(colour), other) < MIN_DISTANCE for other in taken)

    spare = chain((colour for colour in PALETTE if not clashes(colour)), _hues())
    return {name: shaded(colour or next(spare)) for name, colour in chosen.items()}


@lru_cache(256)
def shaded(colour: str) -> Colour:
    """Shade a colour until it can be seen, as black cannot on a dark page, or yellow on white."""
    return Colour(*(_visible(_channels(colour), _channels(card)) for card in CARD))


def _hues() -> Iterator[str]:
    for step in count():
        rgb = colorsys.hls_to_rgb(step * _GOLDEN_RATIO % 1, 0.35 + 0.1 * (step % 3), 0.75)
        yield _hex(tuple(255 * value for value in rgb))


def _visible(colour: Channels, background: Channels) -> str:
    behind = _luminance(background)
    towards = 255 if behind < 0.5 else 0
    while max(ratio := _luminance(colour) / behind, 1 / ratio) < MIN_CONTRAST:
        colour = tuple(value + 0.05 * (towards - value) for value in colour)
    return _hex(colour)


def _luminance(colour: Channels) -> float:
    red, green, blue = ((value / 255) ** 2.2 for value in colour)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05


def _channels(colour: str) -> Channels:
    return tuple(bytes.fromhex(colour[1:]))


def _hex(colour: Channels) -> str:
    return "#" + bytes(map(round, colour)).hex()
