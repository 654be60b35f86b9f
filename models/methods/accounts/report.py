"""What a training has to tell a person."""

import numpy as np

from ...campaign.schema import Campaign
from ...primitives.arrays import Floats, normalised
from ..diagnostics import Iteration, SeedHealth, health, largest_move
from .population import Population
from .preparation import Prepared

ENOUGH_SEEDED = 20  # Accounts in a faction.
LARGE_SHIFT = 0.1


def iteration_row(
    number: int, population: Population, labelled: np.ndarray, accuracy: float | None
) -> Iteration:
    """Count the accounts that have a faction after a round. Each round judges all of them again."""
    count, total = (
        round(float(labelled @ population.stands_for)),
        round(population.stands_for.sum()),
    )
    return Iteration(number, count, max(total - count, 0), count / total, accuracy)


def seed_table(
    campaign: Campaign, prepared: Prepared, audience: Floats, moves: Floats
) -> list[SeedHealth]:
    """Give each seed's reach, its weight in the shares, and how many of its users oppose it."""
    population = prepared.population
    named = [(seed, name) for name, faction in campaign.factions.items() for seed in faction.seeds]
    opponents = 1 - (normalised(audience[:, :-1]) * population.meanings[:, :-1]).sum(axis=1)
    return [
        health(
            seed,
            faction,
            reach=float(users @ population.stands_for),
            shift=largest_move(move),
            opponents=float(opposed),
            witnesses=int((users & (prepared.anchoring >= 1)).sum()),
        )
        for (seed, faction), move, users, opposed in zip(
            named, moves, population.uses > 0, opponents, strict=False
        )
    ]


def warnings_of(campaign: Campaign, anchors: Floats, seeds: list[SeedHealth]) -> list[str]:
    """Name the thin factions and the doubtful seeds. `anchors` has a count for each faction."""
    warnings = [
        f"{name} needs more seeds: its evidence rests on fewer than {ENOUGH_SEEDED} accounts, "
        "so the intervals are wide."
        for name, count in zip(campaign.factions, anchors, strict=True)
        if count < ENOUGH_SEEDED
    ]
    for name in campaign.factions:
        used = [seed.seed for seed in seeds if seed.faction == name and seed.accounts]
        if len(used) == 1 and anchors[campaign.faction_names.index(name)] >= ENOUGH_SEEDED:
            warnings.append(
                f"{name} rests on {used[0]} alone, whose users may not be typical. The intervals "
                "are wider for that, and seeds on other subjects would narrow them."
            )
    for seed in seeds:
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
