"""The two cells in which a sheet records its own making.

Each is a query string in ASCII, which no spreadsheet takes for a number, a date or a formula.
"""

from dataclasses import dataclass
from typing import Self
from urllib.parse import parse_qs, urlencode

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from ...models.primitives.errors import InputError
from ..ingest.rows import POST_HASH

SHEET_FORMAT = 1


def draw_order(draw: int, account: str) -> int:
    """Return the hash by which accounts are drawn, the lowest first."""
    return xxh3_64_intdigest(f"{draw}:{account}".encode())


def post_fingerprints(posts: np.ndarray) -> NDArray[np.uint64]:
    """Return a hash of each `ROW`'s post id and time, which no campaign or pseudonym key alters."""
    seconds = np.floor(np.nan_to_num(posts["time"], posinf=0)) % 2**16
    return posts[POST_HASH].astype(np.uint64) << np.uint64(16) | seconds.astype(np.uint64)


@dataclass(frozen=True)
class Design:
    """Says how a sheet's accounts were drawn. Every drawn row repeats it."""

    draw: int
    size: int  # The accounts drawn.
    population: int  # The accounts that they were drawn from.
    factions: tuple[str, ...]
    topic: str = ""  # Empty for a draw from archives.
    # For a topic, when the oldest and newest of its posts arrived, in seconds since 1970.
    arrivals: tuple[int, int] | None = None

    def cell(self) -> str:
        """Write the `design` cell."""
        fields = {"format": SHEET_FORMAT, "draw": self.draw, "size": self.size}
        fields |= {"population": self.population, "faction": self.factions}
        if self.arrivals:
            fields |= {"topic": self.topic, "since": self.arrivals[0], "until": self.arrivals[1]}
        return urlencode(fields, doseq=True)

    @classmethod
    def of_cell(cls, cell: str) -> Self:
        """Read a `design` cell. A damaged one raises KeyError or ValueError."""
        fields = parse_qs(cell)
        if int(fields["format"][0]) > SHEET_FORMAT:
            raise InputError("a newer factionwatch drew this sheet. Upgrade to read it")
        draw, size, population = (int(fields[key][0]) for key in ("draw", "size", "population"))
        if not 0 < size <= population:
            raise ValueError(cell)
        topic = fields.get("topic", [""])[0]
        arrivals = (int(fields["since"][0]), int(fields["until"][0])) if topic else None
        return cls(draw, size, population, tuple(fields["faction"]), topic, arrivals)


@dataclass(frozen=True)
class Key:
    """Identifies one drawn row, whatever a spreadsheet does to its other cells."""

    account: str
    position: int  # In the draw, from 1.
    # The fingerprint of one of the account's posts. Two archives can have the same ids, such as
    # 1, 2 and 3, but not the same posts too.
    post: int

    def cell(self) -> str:
        """Write the `key` cell."""
        return urlencode({"n": self.position, "id": self.account, "post": f"{self.post:08x}"})

    @classmethod
    def of_cell(cls, cell: str) -> Self:
        """Read a `key` cell. A damaged one raises KeyError or ValueError."""
        fields = parse_qs(cell)
        return cls(fields["id"][0], int(fields["n"][0]), int(fields["post"][0], 16))
