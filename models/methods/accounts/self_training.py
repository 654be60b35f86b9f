"""Self-training: learn terms from the accounts' probabilities, then the reverse, and repeat.

Each round carries support one step further, from an account to what it reposts, and from there to
the other accounts that repost the same.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...primitives.arrays import Floats, normalised
from .audience import expected_audience, fitted_audience, purity_of
from .estimators import Pooled, anchor_accuracy, pooled_mix
from .lexicon import Runs, Writings, contrasts, precision_of
from .mixture import Leans, Mixture, densities, first_mixture, likeliest_mix, memberships, refitted
from .population import Population
from .settings import Settings


@dataclass(frozen=True)
class Round:
    """What one round found."""

    counts: Floats
    means: Floats  # With `counts`, what `Runs.lexicon` needs.
    mixture: Mixture
    pooled: Pooled
    audience: Floats
    labels: Floats  # The population's, less the doubt that the audiences cast on them.
    chances: Floats  # Factions by accounts: held-out probabilities.
    accuracy: float | None  # On the anchors, with factions weighted equally.


class SelfTraining:
    """Runs the rounds on one population.

    An anchor is a labelled account, judged by its posts with no seed as if its label were unknown.
    """

    def __init__(
        self,
        population: Population,
        writings: Writings,
        anchoring: Floats,
        neutral: float,
        settings: Settings,
    ) -> None:
        """`anchoring` is each account's weight if it is an anchor. `neutral` is as in `Voice`."""
        self._population, self._settings, self._neutral = population, settings, neutral
        self._posts, self._precision = writings.posts, precision_of(writings.posts)
        self._others = population.undeclared * writings.posts.clip(0, 1) * ~population.coded
        self._anchoring = anchoring.astype(np.float32)
        # The anchors set the scale where nearly everyone has declared.
        self.runs = Runs(writings, self._others + population.labels.sum(axis=0) / 100, settings)

    def rounds(self) -> Iterator[Round]:
        """Yield each round's findings."""
        population, labels = self._population, self._population.labels
        everyone = self._with_neutral(normalised(labels @ population.witnesses))
        audience = expected_audience(population.meanings, everyone, self._settings)
        teachers = labels * self.runs.teaches[:, None]
        for number in range(self._settings.rounds):
            counts, means = self.runs.learn(teachers)
            leans = self.runs.standardised(means)
            found = self._fit(counts, means, self.runs.held_out(leans), labels, audience)
            yield found
            labels, audience = found.labels, found.audience
            if number + 1 < self._settings.rounds:
                teachers = self._teachers(found, leans)

    def _fit(
        self, counts: Floats, means: Floats, held_out: Floats, labels: Floats, audience: Floats
    ) -> Round:
        population, settings, leans = self._population, self._settings, self._leans(held_out)
        anchors = labels * self._anchoring
        labelled = labels @ (population.witnesses * population.distinct)
        declared = (audience.T @ population.uses).astype(np.float32)
        worth = min(1, settings.unseeded_worth / (float(self._others.sum()) + 1e-9))
        known = np.where(population.coded, self._anchoring * population.votes, 0)
        weight = worth * self._others + np.maximum(anchors.sum(axis=0) * population.declared, known)
        mixture, mix = first_mixture(leans, anchors, settings), normalised(np.sign(labelled))
        for _ in range(settings.em_steps):
            members = memberships(mixture, leans, self._prior(mix, declared), settings)
            mix = likeliest_mix(members, mix, self._others)
            mixture = refitted(leans, members, weight, settings)

        scores = contrasts(len(mix)).T @ held_out * np.sqrt(self._precision)
        partisans = self._others * (1 - normalised(self._prior(mix, declared), axis=0)[-1])
        answer = pooled_mix(scores, anchors, labelled, partisans, mix, settings)
        prior = self._prior(answer.mix, declared)
        for _ in range(settings.em_steps // 2):
            members = memberships(mixture, leans, prior, settings)
            mixture = refitted(leans, members, weight, settings)
        chances = memberships(mixture, leans, prior, settings).sum(axis=1)

        # The words beside a seed owe much to its topic, so they cannot vouch for it.
        likelihood = densities(mixture, leans, settings.fit_temperature, settings)[0].sum(axis=1)
        likelihood[:, self._anchoring < 0.5] = 1
        expected = expected_audience(population.meanings, self._with_neutral(answer.mix), settings)
        audience = fitted_audience(expected, population, likelihood, settings)
        labels = population.labels * purity_of(audience, population, answer.mix)
        accuracy = anchor_accuracy(scores, population.labels * self._anchoring)
        return Round(counts, means, mixture, answer, audience, labels, chances, accuracy)

    def _teachers(self, found: Round, leans: Floats) -> Floats:
        """Runs by factions by accounts: an undeclared one teaches what its posts add to the mix.

        With one post it teaches nothing, since that post would only confirm itself.
        """
        population, settings, mix = self._population, self._settings, found.pooled.mix[:, None]
        say = (self._posts - 1).clip(0) / (self._posts + settings.half_teacher)
        say *= population.undeclared / population.stands_for * ~population.coded
        able, teachers = np.flatnonzero(say), []
        prior = self._prior(found.pooled.mix, np.zeros(1))[:, able]
        most = settings.most_teachers * found.labels.sum(axis=1, keepdims=True)
        keenness = np.array([settings.mild_teacher, 1, 1], np.float32)
        for means, teaches in zip(leans, self.runs.teaches, strict=True):
            members = memberships(found.mixture, self._leans(means, able), prior, settings)
            chances = keenness @ members
            gain = (chances - mix * chances.sum(axis=0)).clip(0) / (1 - mix).clip(1e-6) * say[able]
            gain *= np.minimum(1, most / (gain.sum(axis=1, keepdims=True) + 1e-9))
            taught = found.labels.copy()
            taught[:, able] = np.maximum(taught[:, able], gain)
            teachers.append(taught * teaches)
        return np.array(teachers)

    def _leans(self, means: Floats, accounts: np.ndarray | slice = slice(None)) -> Leans:
        precision, declared = self._precision[accounts], self._population.declared[accounts]
        return Leans.of(means[:, accounts], precision, declared, self._settings.longest_lean)

    def _with_neutral(self, mix: Floats) -> Floats:
        return np.array([*mix * (1 - self._neutral), self._neutral], np.float32)

    def _prior(self, mix: Floats, declared: Floats) -> Floats:
        """Classes by accounts, with each account's voice taken into account."""
        prior = np.where(self._population.declared, declared, self._with_neutral(mix)[:, None])
        prior[-1] *= self._population.neutral_likelihood
        return np.where(self._population.coded, self._population.codes, prior).astype(prior.dtype)
