"""The sums that one partition reports to the cluster."""

import math

import numpy as np
from msgspec import Struct

from .progress import Progress


class PartitionReport(Struct):
    """Carries one partition's counts and totals to every worker's cluster view."""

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
    totals: dict[int, np.ndarray]  # By model version id. See `scoring.Totals`.
    restoring: bool = False  # The figures are saved ones, as the ledger is still being indexed.
    earliest: float = -math.inf
