"""Chooses the accounts method's settings, and reports figures from archives left out in turn.

    python benchmarks/choose_settings.py DATA_FOLDER [--trials N]

Each trial draws all settings at random within their ranges, and scores them on every archive. A
parabola in each setting is then fitted to each archive's loss, and followed where they agree. For
the report, each archive is scored on new scenarios, with settings chosen on the others alone.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import click
import numpy as np
from scenarios import ARCHIVES, OFF_TOPIC, Archive, Scenario, scenarios

from factionwatch.models.methods.accounts.model import AccountsModel
from factionwatch.models.methods.accounts.preparation import prepare, start_of
from factionwatch.models.methods.accounts.settings import SETTINGS, Settings
from factionwatch.models.methods.accounts.training import fit

RANGES = {
    "core_rate": (0.04, 0.12),
    "topic_smoothing": (0.12, 0.6),
    "topic_leeway": (5, 30),
    "least_neutral": (0.02, 0.15),
    "term_smoothing": (1, 6),
    "seed_post_anchor": (0.01, 0.15),
    "half_teacher": (0.5, 5),
    "mild_teacher": (0.1, 1),
    "seed_error": (0.05, 0.25),
    "voice_weight": (0.3, 1),
    "longest_lean": (1.2, 3),
    "unseeded_worth": (40, 200),
    "symmetry": (0.008, 0.06),
    "fit_temperature": (0.6, 0.9),
    "verdict_temperature": (0.75, 1.65),
    "stray": (0.08, 0.3),
    "half_sure": (1, 12),
    "seed_power": (0.7, 1),
    "rank_sd": (0.35, 1.2),
    "mixture_sd": (0.7, 2.5),
    "pooled_scale": (0.35, 0.9),
    "disagreement_scale": (0.15, 0.8),
}
FIGURES = ("error", "worst", "covered", "width", "precision", "recall", "too sure", "unaligned")
POLITICIANS = 2.5  # An error counts for more where far less of it is needed.


@dataclass(frozen=True)
class Score:
    """One scenario's figures, in points or percent."""

    error: float
    covered: float
    width: float
    missed: float  # How far the truth lies outside the intervals.
    precision: float
    recall: float
    overconfidence: float
    unaligned_error: float
    brier: float
    off_topic_sided: float

    def loss(self, archive: Archive) -> float:
        """Add up the share error, Winkler's interval score, and the verdicts' faults."""
        shares = self.error + (self.width + 40 * self.missed) / 20
        verdicts = 0.3 * (self.brier + self.off_topic_sided + abs(self.overconfidence))
        verdicts += 0.2 * (100 - self.precision) + 0.1 * (100 - self.recall)
        weight = POLITICIANS if archive.politicians else 1
        return weight * shares + verdicts + self.unaligned_error / 20


class Case:
    """A scenario, ready to be trained with any settings."""

    def __init__(self, scenario: Scenario) -> None:
        self._campaign, self._sample = scenario.campaign, scenario.sample()
        self._start = start_of(self._campaign, self._sample, SETTINGS)
        labels = np.array([label for label, _ in scenario.accounts])
        self._truth = labels[:, None] == self._campaign.faction_names
        self._off_topic = labels == OFF_TOPIC.name

    def score(self, settings: Settings) -> Score:
        """Train, and compare the answers with the truth."""
        campaign, sample, truth = self._campaign, self._sample, self._truth
        prepared = prepare(campaign, sample, self._start, settings)
        learned = fit(campaign, sample, self._start, prepared, settings).learned
        model = AccountsModel(campaign, learned, settings)
        tallies = sample.tallies(model.score(sample.term_sets, sample.account_hash[sample.account]))
        verdicts, true = model.judge(tallies), truth.sum(axis=0) / truth.sum()
        ballots, decided = verdicts.ballots.sum(axis=0)[None], verdicts.faction >= 0
        said, errors = model.estimate(ballots), model.probabilities(tallies) - truth
        right, count = truth[decided, verdicts.faction[decided]].sum(), max(decided.sum(), 1)
        missed = np.maximum(said.low - true, true - said.high).clip(0)
        figures = (
            np.abs(said.share - true).mean(),
            (missed == 0).mean(),
            (said.high - said.low).mean(),
            missed.mean(),
            right / count,
            right / truth.sum(),
            (verdicts.confidence[decided].sum() - right) / count,
            abs(model.unaligned(ballots).share[0, 0] - (1 - truth.sum() / len(truth))),
            ((errors**2).sum(axis=1) + errors.sum(axis=1) ** 2)[~self._off_topic].mean(),
            decided[self._off_topic].sum() / max(self._off_topic.sum(), 1),
        )
        return Score(*(100 * float(figure) for figure in figures))


def settings_at(point: np.ndarray) -> Settings:
    """Return the settings at a point whose coordinates run from -1 to 1, on a logarithmic scale."""
    low, high = np.log(list(RANGES.values())).T
    values = np.exp(low + (point + 1) / 2 * (high - low))
    return replace(SETTINGS, **{k: float(f"{v:.2g}") for k, v in zip(RANGES, values, strict=True)})


def best_point(points: np.ndarray, losses: np.ndarray) -> np.ndarray:
    """Move each setting from the middle of its range, as far as the archives agree on the way.

    `losses` is trials by archives. A move that suits the mean, but not most archives, does harm on
    the next one.
    """
    design = np.column_stack([np.ones(len(points)), points, points**2])
    slopes, curves = np.split(np.linalg.lstsq(design, losses)[0][1:], 2)
    slope, error = slopes.mean(axis=1), slopes.std(axis=1, ddof=1) / np.sqrt(losses.shape[1])
    agreed = np.sign(slope) * (np.abs(slope) - 2 * error).clip(0)
    return (-agreed / (2 * (curves.mean(axis=1).clip(0) + 0.1))).clip(-1, 1)


def show(name: str, scores: list[Score]) -> None:
    """Print one row of the report."""
    errors = [score.error for score in scores]
    rest = [
        (s.covered, s.width, s.precision, s.recall, abs(s.overconfidence), s.unaligned_error)
        for s in scores
    ]
    cells = (np.mean(errors), max(errors), *np.mean(rest, axis=0))
    print(f"{name:20}" + "".join(f"{cell:11.1f}" for cell in cells), flush=True)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--trials", default=160, help="Random settings to try.")
def main(folder: Path, trials: int) -> None:
    """Run the trials, the report and the final choice."""

    def cases(archive: Archive, first: int) -> list[Case]:
        draws = range(first, first + (4 if archive.politicians else 12))
        return [Case(scenario) for scenario in scenarios(folder, archive, draws)]

    points = np.random.default_rng(0).uniform(-1, 1, (trials, len(RANGES)))
    losses = np.zeros((trials, len(ARCHIVES)))
    for column, archive in enumerate(ARCHIVES):
        choosing = cases(archive, 0)
        for row, settings in enumerate(map(settings_at, points)):
            losses[row, column] = np.mean([c.score(settings).loss(archive) for c in choosing])

    print(f"{'Left out':20}" + "".join(f"{figure:>11}" for figure in FIGURES))
    ordinary = []
    for column, archive in enumerate(ARCHIVES):
        settings = settings_at(best_point(points, np.delete(losses, column, axis=1)))
        scores = [case.score(settings) for case in cases(archive, 100)]
        ordinary += scores * (not archive.politicians)
        show(archive.name, scores)
    show("ordinary accounts", ordinary)
    chosen = settings_at(best_point(points, losses))
    print(
        "Chosen on all archives:", *(f"{key} = {getattr(chosen, key)}" for key in RANGES), sep="\n"
    )


if __name__ == "__main__":
    main()
