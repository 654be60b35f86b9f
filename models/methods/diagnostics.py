"""What training found out, for people to read. Aggregates only."""

import numpy as np
from msgspec import Struct

from ..measures.intervals import wilson_interval
from ..primitives.arrays import Floats


class Iteration(Struct):
    """One row of the table of iterations. IOM-NN counts posts, and averages over its runs."""

    iteration: int
    labelled: int
    left: int
    ratio: float
    accuracy: float | None  # On labelled examples that were held back from this iteration.


class LeadingTerm(Struct):
    """A term that speaks for a faction."""

    term: str
    accounts: int
    lean: float  # The fraction of the decided accounts using it that belong to the faction.


class SeedHealth(Struct):
    """How well one seed serves its faction."""

    seed: str
    faction: str
    accounts: int  # Its reach.
    shift: float | None  # The largest move of any share without this seed, as a fraction.
    opponents: float | None  # The fraction of its users who otherwise look like opponents.
    hijacked: bool


class Diagnostics(Struct):
    """What one training found out."""

    iterations: list[Iteration] = []
    stopped: str = ""  # Why self-training ended.
    terms: dict[str, list[LeadingTerm]] = {}
    seeds: list[SeedHealth] = []
    suggestions: dict[str, list[LeadingTerm]] = {}  # Hashtags that a person might add as seeds.
    warnings: list[str] = []
    caveat: str | None = None  # Why no faction may be called the leader.


FEWEST_SEEDED = 5  # With fewer accounts, nothing can be said of a faction's size.
MIN_WITNESSES = 10  # Fewer users with other evidence say too little, and could be singled out.
HIJACKED = 0.25  # The fraction of opponents that a seed must clearly exceed.


def health(
    seed: str, faction: str, reach: float, shift: float | None, opponents: float, witnesses: int
) -> SeedHealth:
    """`opponents` was measured on `witnesses` of the seed's users."""
    if witnesses < MIN_WITNESSES:
        return SeedHealth(seed, faction, round(reach), shift, None, False)
    low, _ = wilson_interval(np.array(opponents), np.array(witnesses))
    return SeedHealth(seed, faction, round(reach), shift, opponents, bool(low > HIJACKED))


def largest_move(moves: Floats) -> float | None:
    """Return the largest of the shares' moves, or None if any is unknown."""
    move = float(np.abs(moves).max())
    return None if np.isnan(move) else move
