"""Chooses `seed_sd`, and reports the intervals by number of seeds on archives left out in turn.

    python benchmarks/seed_coverage.py DATA_FOLDER [--draws N]

Each campaign is trained once, since `seed_sd` changes only the intervals. The value chosen is the
smallest whose intervals hold the truth often enough with one seed a faction.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click
import msgspec
import numpy as np
from scenarios import ARCHIVES, Archive, Scenario, scenarios

from factionwatch.models.discovery.judged import Judged
from factionwatch.models.methods.accounts.ballots import Ballots, faction_shares
from factionwatch.models.methods.accounts.model import AccountsModel
from factionwatch.models.methods.accounts.preparation import prepare, start_of
from factionwatch.models.methods.accounts.settings import SETTINGS
from factionwatch.models.methods.accounts.training import fit
from factionwatch.models.primitives.arrays import normalised

SEEDS = (1, 2, 3, 5)
VALUES = (0.3, 0.4, 0.5, 0.6, 0.7, 0.85, 1.0, 1.2)
AIM = 90  # Percent. A few lone seeds mislead so far that no useful interval would hold the truth.


def figures_of(scenario: Scenario) -> Iterator[np.ndarray]:
    """Yield error, coverage, width and Winkler's score: with no floor, and then for each value."""
    campaign, sample = scenario.campaign, scenario.sample()
    start = start_of(campaign, sample, SETTINGS)
    fitted = fit(campaign, sample, start, prepare(campaign, sample, start, SETTINGS), SETTINGS)
    ballots = Judged.by(AccountsModel(campaign, fitted.learned), sample).verdicts().ballots
    sums = Ballots.of(ballots.sum(axis=0)[None], len(campaign.factions))
    labels = [label for label, _ in scenario.accounts]
    true = normalised(np.array([labels.count(name) for name in campaign.factions], float))
    bare = replace(fitted.doubt, measured=0 * fitted.doubt.measured)
    for doubt, value in [(bare, 0), *((fitted.doubt, value) for value in VALUES)]:
        errors = doubt.standard_error(replace(SETTINGS, seed_sd=value))
        said = faction_shares(msgspec.structs.replace(fitted.learned, standard_error=errors), sums)
        width, missed = said.high - said.low, np.maximum(said.low - true, true - said.high).clip(0)
        yield 100 * np.mean(
            [abs(said.share - true), missed == 0, width, width + 40 * missed], (1, 2)
        )


def measure(folder: Path, archive: Archive, draws: int) -> np.ndarray:
    """Return numbers of seeds by settings by figures, as means over the draws."""
    campaigns = (
        scenarios(folder, archive, range(1000 * each, 1000 * each + draws), each) for each in SEEDS
    )
    return np.mean([[list(figures_of(s)) for s in drawn] for drawn in campaigns], axis=1)


def choice(figures: np.ndarray) -> int:
    """Return the place in `VALUES` that these archives choose."""
    covered = figures[:, :, 1:, 1].mean(axis=0)
    return int(np.argmax(np.append(covered[0, :-1] >= AIM, True)))


def show(name: str, figures: np.ndarray) -> None:
    """Print the figures with no floor, and then with it."""
    (error, covered, width, _), (_, now_covered, now_width, _) = figures
    cells = (error, covered, now_covered, width, now_width)
    print(f"{name:32}" + "".join(f"{cell:10.1f}" for cell in cells))


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--draws", default=18, help="Campaigns for each archive and number of seeds.")
def main(folder: Path, draws: int) -> None:
    """Run the campaigns, the report and the final choice."""
    figures = np.array([measure(folder, archive, draws) for archive in ARCHIVES])
    heads = ("error", "covered", "floored", "width", "floored")
    print(f"{'Left out, and its seed_sd':32}" + "".join(f"{head:>10}" for head in heads))
    groups: dict[str, list[np.ndarray]] = {"ordinary accounts": [], "politicians": []}
    for number, archive in enumerate(ARCHIVES):
        place = choice(np.delete(figures, number, axis=0))
        left_out = figures[number][:, [0, 1 + place]]
        groups["politicians" if archive.politicians else "ordinary accounts"].append(left_out)
        show(f"{archive.name}, {VALUES[place]}", left_out.mean(axis=0))
    for name, group in groups.items():
        for each, row in zip(SEEDS, np.mean(group, axis=0), strict=True):
            show(f"{name}, seeds: {each}", row)
    print("Chosen on all archives: seed_sd =", VALUES[choice(figures)])


if __name__ == "__main__":
    main()
