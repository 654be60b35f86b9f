"""How wrong the model itself may be, beyond the luck of which accounts were seen.

The parts and their weights were chosen by the errors made on scenarios with known answers.
"""

import numpy as np

from ...primitives.arrays import Floats
from .cycle import Round
from .drift import Cycle
from .start import Start

SEEDS_ALONE = (0.03, 0.25)  # For seeded accounts, and for those of which seeds say nothing.
UNSURE = 0.4  # Times the variance that accounts' probabilities leave.
MISTAKES = 0.6  # Times its root, and the rate of mistakes on held-back seeded accounts.
FEW_SEEDED = 0.35  # Times its root, over the root of the thinnest faction's seeded accounts.
UNSETTLED = 1.5  # Times how far the share moved in the last rounds.
ONE_SEED = 0.6  # Times how far it typically moves without one seed.
OVERRULED = 0.5  # Times how far words moved the seeded accounts' share from the seeds' own count.


def doubt_of(start: Start, cycle: Cycle, final: Round, moves: Floats) -> Floats:
    """Standard errors of each share: among seeded accounts, then among the others."""
    seeded, others = (
        mask * start.weight / max(mask @ start.weight, 1) for mask in (start.seeded, ~start.seeded)
    )
    posterior = final.posterior
    unsure = posterior * (1 - posterior) @ others
    thinnest = start.witnesses(cycle.passed[0].tallies.said).min()
    mixes = np.array([state.posterior @ others for state in cycle.passed[-3:]])
    tried = moves[np.abs(moves).sum(axis=1) > 0]
    seed_choice = ONE_SEED * np.sqrt(np.square(tried).sum(axis=0) / max(len(tried), 1))
    parts = [
        UNSURE * unsure,
        MISTAKES * np.sqrt(unsure) * (1 - cycle.accuracies[0]),
        FEW_SEEDED * np.sqrt(unsure / thinnest),
        UNSETTLED * np.abs(mixes - mixes[-1]).max(axis=0),
        seed_choice,
    ]
    overruled = OVERRULED * ((posterior - start.labels) @ seeded)
    return np.array([np.hypot(overruled, seed_choice), np.linalg.norm(parts, axis=0)])
