"""What training found out, for people to read. Aggregates only."""

from msgspec import Struct


class Iteration(Struct):
    """One row of the table of iterations. IOM-NN counts posts, and averages over its runs."""

    iteration: int
    labelled: int
    left: int
    ratio: float
    accuracy: float | None  # On labelled examples that were held back from this iteration.


class LeadingTerm(Struct):
    term: str
    accounts: int
    lean: float  # The fraction of the decided accounts using it that belong to the faction.


class SeedHealth(Struct):
    seed: str
    faction: str
    accounts: int  # Its reach.
    shift: float | None  # The largest move of any share without this seed, as a fraction.
    opponents: float | None  # The fraction of its users who otherwise look like opponents.
    hijacked: bool


class Findings(Struct):
    iterations: list[Iteration] = []
    stopped: str = ""  # Why self-training ended.
    terms: dict[str, list[LeadingTerm]] = {}
    seeds: list[SeedHealth] = []
    suggestions: dict[str, list[LeadingTerm]] = {}  # Hashtags that a person might add as seeds.
    warnings: list[str] = []
