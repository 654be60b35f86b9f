"""What workers tell each other: sums for each partition, and the trainer's requests."""

import numpy as np
from msgspec import Struct

from ..models.bags import Bags


class Progress(Struct):
    """What a partition has been sent, each record once however often it was delivered."""

    received: int = 0
    skipped: dict[str, int] = {}
    gaps: list[tuple[float, float, str]] = []
    last_arrival: float = 0
    positions: dict[int, int] = {}  # The last one seen from each partition of the posts topic.


class Report(Struct):
    partition: int
    packs: int  # How many it has merged.
    progress: Progress
    counted: int
    duplicate: int
    expired: int
    digest: int
    dated: int
    latest: float
    census: np.ndarray  # See `sampling.Census`.
    totals: dict[int, np.ndarray]  # By release id. See `scoring.Totals`.


class Pulse(Struct, tag=True):
    """One worker's figures, sent whenever they change and at least every two seconds."""

    worker: str
    campaign: int
    time: float
    reports: list[Report]
    lag: int = 0
    error: str | None = None


class SurveyRequest(Struct, tag=True, frozen=True):
    """Asks every partition for its sums over time and by region, on the same grid."""

    release: int
    end: float
    digest: int


class Survey(Struct, tag=True):
    """Each row is a count of accounts, then their ballots.

    Times run up to the request's end. After the campaign's regions comes one of all accounts.
    """

    request: SurveyRequest
    partition: int
    cumulative: np.ndarray
    window: np.ndarray
    regions: np.ndarray  # By period (all time, the window, the one before), then by region.


class SampleRequest(Struct, tag=True, frozen=True):
    id: int
    campaign: int
    digest: int
    thresholds: tuple[int, ...]  # For each stratum: accounts ranked below it are taken.


class SamplePart(Struct):
    request: int
    partition: int
    count: int  # How many parts the partition sends.
    number: int
    rows: np.ndarray
    bags: Bags
    strata: np.ndarray


Message = Pulse | SurveyRequest | Survey | SampleRequest
