"""What a model concludes about single accounts and posts."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..primitives.arrays import Floats

UNDECIDED = -1


@dataclass(frozen=True)
class Verdicts:
    """One row for each account."""

    faction: NDArray[np.intp]  # Or UNDECIDED.
    confidence: Floats
    posts: Floats  # Accounts by factions: the posts classified for each.
    ballots: Floats  # Whatever `estimate` needs the sum of.


@dataclass(frozen=True)
class PostVerdicts:
    """One row for each post."""

    faction: NDArray[np.intp]  # Or UNDECIDED.
    confidence: Floats
    iteration: NDArray[np.intp]  # Which iteration labelled it: 0 for a seed.
