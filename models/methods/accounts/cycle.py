"""Self-training: learn terms from the accounts' probabilities, then the reverse, and repeat."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...primitives.arrays import Floats
from .corpus import Corpus
from .learned import Lexicon, Priors, Rays
from .priors import first_priors, refit_priors
from .rays import FERVOUR, densities, first_rays, refit
from .start import Start
from .tallies import Tallies, normalized

ROUNDS = 5
STEPS = 10
HALF_TEACHER = 4  # Posts read, at which an account with no seed teaches with half its weight.


@dataclass(frozen=True)
class Round:
    lexicon: Lexicon
    rays: Rays
    priors: Priors
    tallies: Tallies
    density: Floats  # Factions by levels by accounts.

    @property
    def prior(self) -> Floats:
        return self.tallies.prior(self.priors)

    @property
    def members(self) -> Floats:
        """The probability of each faction and level."""
        joint = self.density * self.prior[:, None]
        joint /= joint.sum(axis=(0, 1))
        return joint

    @property
    def posterior(self) -> Floats:
        return normalized(self.prior * self.density.sum(axis=1))


def rounds(corpus: Corpus, start: Start) -> Iterator[Round]:
    """Accounts are judged by their posts with no seed here, so that all are judged alike."""
    state = None
    for _ in range(ROUNDS):
        lessons = _lessons(start, state) if state else start.labels
        lexicon = corpus.learn(lessons, _shuffled(start, lessons))
        priors = state.priors if state else first_priors(start)
        seeds = priors.audience.T @ start.uses
        tallies = Tallies(start.posts, corpus.said, corpus.read(lexicon), seeds)
        rays = refit(tallies, state.members) if state else first_rays(tallies, start.labels)
        state = Round(lexicon, rays, priors, tallies, densities(rays, tallies))
        for _ in range(STEPS):
            state = _with_better_priors(start, state, 2)  # They settle more slowly than the rays.
            rays = refit(state.tallies, state.members)
            state = replace(state, rays=rays, density=densities(rays, state.tallies))
        yield state


def with_seed_posts(corpus: Corpus, start: Start, state: Round) -> Round:
    """The last word on each account. What it wrote beside a seed can show that it mocks it."""
    tallies = replace(
        state.tallies,
        said=corpus.said + corpus.seed_said,
        leans=state.tallies.leans + corpus.read_seed_posts(state.lexicon),
    )
    state = replace(state, tallies=tallies, density=densities(state.rays, tallies))
    return _with_better_priors(start, state, STEPS)


def _with_better_priors(start: Start, state: Round, steps: int) -> Round:
    priors, tallies, likelihood = state.priors, state.tallies, state.density.sum(axis=1)
    for _ in range(steps):
        priors = refit_priors(priors, start, tallies, likelihood)
        tallies = replace(tallies, seeds=priors.audience.T @ start.uses)
    return replace(state, priors=priors, tallies=tallies)


def _lessons(start: Start, state: Round) -> Floats:
    """How much each account teaches about each faction.

    An account with no seed teaches only what its posts add to its prior, and only as far as it is
    fervent. With one post it teaches nothing: that post would just confirm itself.
    """
    said, prior = state.tallies.said, state.prior
    fervent = np.minimum(FERVOUR, 1) @ state.members
    gain = (1 - prior / state.posterior.clip(1e-9)).clip(0) / (1 - prior).clip(1e-6)
    weight = (said - 1).clip(0) / (said + HALF_TEACHER - 1)
    return np.where(start.seeded, start.labels, fervent * gain * weight)


def _shuffled(start: Start, lessons: Floats) -> Floats:
    """Each teacher takes the faction of the next one like it, so that factions keep their sizes."""
    weight = lessons.sum(axis=0)
    teachers = np.flatnonzero(weight > 1e-3)
    teachers = teachers[np.lexsort((start.posts[teachers], start.seeded[teachers]))]
    shuffled = np.zeros_like(lessons)
    shuffled[:, teachers] = np.roll(normalized(lessons[:, teachers]), 1, axis=1)
    return shuffled * weight
