"""Decides how far self-training may go, with no labels but those that the seeds give.

A seeded account's other posts are scored by terms learned without its fold. If rounds drift from
factions to topics, those posts stop pointing at the faction of the account's seeds.
"""

from dataclasses import dataclass

import numpy as np

from .corpus import Corpus
from .cycle import Round, rounds, with_seed_posts
from .start import Start

ALLOWED_FALL = 0.05  # Besides two standard errors. Some fall is the seeds' topic wearing off.
LEAST_SIGNAL = 0.05  # Accuracy above chance.


@dataclass(frozen=True)
class Cycle:
    passed: list[Round]
    accuracies: list[float]
    stopped: str
    final: Round | None = None  # The last round that passed, with the seeds' own posts read too.


def checked_cycle(corpus: Corpus, start: Start) -> Cycle:
    passed, accuracies = [], []
    for state in rounds(corpus, start):
        accuracy, error = _held_back_accuracy(start, state)
        chance = 1 / len(start.labels)
        if not passed and accuracy < chance + max(error, LEAST_SIGNAL):
            reason = "Other posts do not tell the seeded accounts apart, so seeds alone decide."
            return Cycle([], [], reason)
        if passed and accuracy < max(accuracies) - ALLOWED_FALL - 2 * error:
            reason = (
                f"Round {len(passed) + 1} was dropped for drifting: accuracy on held-back seeded "
                f"accounts fell from {max(accuracies):.0%} to {accuracy:.0%}."
            )
            break
        passed.append(state)
        accuracies.append(accuracy)
    else:
        reason = f"All {len(passed)} rounds passed the check for drift."
    return Cycle(passed, accuracies, reason, with_seed_posts(corpus, start, passed[-1]))


def _held_back_accuracy(start: Start, state: Round) -> tuple[float, float]:
    """With factions weighted equally, and its standard error."""
    tested = start.labels * (state.tallies.said > 0)
    said = state.density.sum(axis=1).argmax(axis=0) == np.arange(len(tested))[:, None]
    counts, right = tested.sum(axis=1), (tested * said).sum(axis=1)
    smoothed = (right + 1) / (counts + 2)
    error = np.sqrt((smoothed * (1 - smoothed) / (counts + 1)).sum()) / len(tested)
    return float((right / counts.clip(1e-9)).mean()), float(error)
