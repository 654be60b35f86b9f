"""From an account's tally to the probability of each faction, and to a verdict."""

from dataclasses import dataclass

import numpy as np

from ...measures.verdicts import UNDECIDED
from ...primitives.arrays import Floats, Indices, normalised
from .evidence import Evidence
from .learned import Learned, Words
from .lexicon import precision_of
from .mixture import Leans, densities
from .settings import Settings
from .topic import on_topic_chance, sounds_on_topic
from .voice import neutral_likelihood

# Left of an off-topic account's probabilities. Explaining and calibrating need their ratios.
TRACE = 1e-6


@dataclass(frozen=True)
class Posterior:
    """What is believed of some accounts. They run along the last axis, where NumPy is fastest."""

    declared: np.ndarray
    prior: Floats  # Factions by accounts, given that the account backs one.
    likelihood: Floats  # Of its lean, under each faction.
    chances: Floats  # That it backs each faction, against the others and against none.
    on_topic: np.ndarray  # Whether its own posts point to the campaign's subject.
    read: Floats  # As in `Evidence`.

    def verdicts(self, settings: Settings) -> tuple[Indices, Floats]:
        """Return each account's faction or UNDECIDED, and its likeliest faction's probability.

        Being one of a large faction's crowd is not enough. An account with no seed must be on
        topic, and its own posts must have raised the faction's odds.
        """
        faction, accounts = self.chances.argmax(axis=0), np.arange(len(self.declared))
        before, joint = self.prior[faction, accounts], self.prior * self.likelihood
        own = joint[faction, accounts]
        raised = own * (1 - before) > settings.own_odds * before * (joint.sum(axis=0) - own)
        confidence = self.chances[faction, accounts]
        by_words = raised & self.on_topic & (self.read >= settings.least_read)
        decided = (confidence >= settings.decided) & (self.declared | by_words)
        return np.where(decided, faction, UNDECIDED), confidence


def posterior_of(learned: Learned, tallies: Evidence, settings: Settings) -> Posterior:
    """Apply Bayes' rule to each account's declarations, lean, voice and topic."""
    audience, words = np.ascontiguousarray(tallies.declared.T, np.float32), learned.words
    declared = audience.sum(axis=0) > 0.01  # Sums kept by subtracting can leave dust.
    neutral, read = words.voice.neutral if words else 0, tallies.read.astype(np.float32)
    everyone = np.array([*learned.response.prior * (1 - neutral), neutral], np.float32)
    prior = np.where(declared, audience, everyone[:, None])
    likelihood, on_topic, counted = np.ones_like(prior), declared, 1
    if words:
        likelihood = _likelihood(words, everyone, tallies, declared, settings)
        topic = tallies.topic.astype(np.float32)
        on_topic = sounds_on_topic(words.topic, topic, settings)
        heard = on_topic_chance(topic, words.off_topic_odds) * (read > 0)
        counted = np.where(declared, 1, heard.clip(TRACE))
    chances = normalised(prior * likelihood, axis=0)[:-1] * counted
    return Posterior(declared, normalised(prior[:-1], 0), likelihood[:-1], chances, on_topic, read)


def _likelihood(
    words: Words, everyone: Floats, tallies: Evidence, declared: np.ndarray, settings: Settings
) -> Floats:
    """Classes by accounts."""
    read, voice, posts = np.array([tallies.read, tallies.voice, tallies.posts], np.float32)
    means = np.ascontiguousarray(tallies.lean.T, np.float32) / read.clip(1e-6)
    leans = Leans.of(means, precision_of(read), declared, settings.longest_lean)
    factions, centre = densities(words.mixture, leans, words.temperature, settings)
    likelihood = np.vstack([factions.sum(axis=1), centre])
    # One post may be a stray, and a neutral account's one post may lean any way at all.
    stray = np.append(np.full(len(factions), settings.stray), 1).astype(np.float32)[:, None]
    likelihood += stray / np.maximum(read, 1) * (everyone @ likelihood - likelihood)
    likelihood[-1] *= neutral_likelihood(words.voice, voice, posts, settings)
    return likelihood
