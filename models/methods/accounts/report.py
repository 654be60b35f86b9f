"""What a cycle has to tell a person."""

import numpy as np

from ...campaign.schema import Campaign
from ...measures.verdicts import UNDECIDED
from ...primitives.arrays import Floats
from ..diagnostics import Diagnostics, Iteration, SeedHealth, health, largest_move
from .drift import Cycle
from .model import decide
from .start import Start

ENOUGH_SEEDED = 20  # Accounts in a faction.
LARGE_SHIFT = 0.1


def iteration_table(start: Start, cycle: Cycle) -> list[Iteration]:
    """Every round judges all accounts again, so a row counts all that it decided."""

    def row(number: int, decided: np.ndarray, accuracy: float | None) -> Iteration:
        labelled, total = round(float(decided @ start.weight)), round(float(start.weight.sum()))
        return Iteration(number, labelled, max(total - labelled, 0), labelled / total, accuracy)

    rows = [row(0, start.labels.sum(axis=0) > 0, None)]
    for state, accuracy in zip(cycle.passed, cycle.accuracies, strict=True):
        faction, _ = decide(state.tallies, state.prior, state.posterior)
        rows.append(row(len(rows), faction != UNDECIDED, accuracy))
    return rows


def seed_table(
    campaign: Campaign, start: Start, said: Floats, audience: Floats, moves: Floats
) -> list[SeedHealth]:
    named = [(seed, name) for name, faction in campaign.factions.items() for seed in faction.seeds]
    opponents = 1 - (audience * start.owners).sum(axis=1)
    return [
        health(
            seed,
            faction,
            reach=float(users @ start.weight),
            shift=largest_move(move) if move.any() or not users.any() else None,
            opponents=float(opposed),
            witnesses=int((users & (said > 0)).sum()),
        )
        for (seed, faction), users, move, opposed in zip(
            named, start.uses > 0, moves, opponents, strict=True
        )
    ]


def warnings_of(campaign: Campaign, seeded: Floats, diagnostics: Diagnostics) -> list[str]:
    """`seeded` counts each faction's accounts that there is something to learn from."""
    warnings = [
        f"{name} needs more seeds: its evidence rests on fewer than {ENOUGH_SEEDED} accounts, "
        "so the intervals are wide."
        for name, count in zip(campaign.factions, seeded, strict=True)
        if count < ENOUGH_SEEDED
    ]
    for seed in diagnostics.seeds:
        if seed.hijacked:
            warnings.append(
                f"{seed.seed} seems hijacked: about {seed.opponents:.0%} of its users look like "
                f"opponents of {seed.faction}. That is allowed for, but a cleaner seed is better."
            )
        if (seed.shift or 0) > LARGE_SHIFT:
            warnings.append(
                f"{seed.faction} needs more seeds: without {seed.seed} the shares would move by "
                f"{100 * (seed.shift or 0):.0f} points."
            )
    return warnings
