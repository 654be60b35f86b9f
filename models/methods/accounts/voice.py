"""Whether an account writes like someone with an opinion, or like a news feed.

Partisans negate, exclaim, repost and write at length; feeds post links. Seeded accounts show the
partisans' voice in this stream, so the further the others fall below it, the more are neutral.
"""

import numpy as np
from msgspec import Struct

from ...campaign.schema import Campaign
from ...features.featurizer import languages_of
from ...primitives.arrays import Floats, sigmoid
from ...text.style import EXCLAMATION, LINK, negation_terms
from ...text.terms import Terms, sorted_terms
from .lookup import Lookup, Mark
from .settings import Settings

LENGTH_WEIGHT = 0.7  # On the logarithm of a post's words. Each other mark counts 1.
LEAST_DEVIATION = 0.5  # Where all write alike, small differences must not be blown up.
FURTHEST = 4  # Standard deviations.
PERSISTENCE = 0.3  # The correlation between the voices of one account's posts.


class Voice(Struct, frozen=True):
    """Turns an account's voice into a likelihood that it is neutral."""

    mean: float
    deviation: float
    offset: float  # Makes the accounts' probabilities average out at `neutral`.
    neutral: float  # The part of undeclared, on-topic accounts that back nobody.


def voice_marks(campaign: Campaign) -> dict[Mark, Terms]:
    """Return the terms that `post_voices` looks for."""
    return {
        Mark.NEGATES: sorted_terms(negation_terms(languages_of(campaign))),
        Mark.EXCLAIMS: sorted_terms([EXCLAMATION]),
        Mark.LINKS: sorted_terms([LINK]),
    }


def post_voices(posts: Lookup) -> Floats:
    """Return each post's voice, which is higher the more it reads like an opinion."""
    voice = LENGTH_WEIGHT * np.log1p(posts.stems) + posts.is_repost + posts.has(Mark.NEGATES)
    return voice + (1.0 * posts.has(Mark.EXCLAIMS) - posts.has(Mark.LINKS))


def fit_voice(
    sums: Floats, posts: Floats, labels: Floats, undeclared: Floats, settings: Settings
) -> Voice:
    """Compare the labelled accounts, faction by faction, with the undeclared ones."""
    weight = undeclared + labels.sum(axis=0)
    mean = float(np.average(sums / posts, weights=weight))
    raw = _standardised(Voice(mean, 1, 0, 0), sums, posts)
    deviation = max(float(np.sqrt(np.average(raw**2, weights=weight))), LEAST_DEVIATION)
    scores, sizes = (raw / deviation).clip(-FURTHEST, FURTHEST), labels.sum(axis=1)
    others = undeclared @ scores / (undeclared.sum() + 1e-9)
    # A faction with a handful of labelled accounts says little.
    gap = np.mean(labels[sizes > 0] @ (scores - others) / (sizes[sizes > 0] + 1))
    neutral = float(min(settings.least_neutral + max(gap, 0), settings.most_neutral))
    odds, offset = np.log(neutral / (1 - neutral)), 0.0
    for _ in range(settings.em_steps):
        chances = sigmoid(odds + offset - settings.voice_weight * scores)
        offset += odds - np.log(
            (chances @ undeclared + neutral) / ((1 - chances) @ undeclared + 1 - neutral)
        )
    return Voice(mean, deviation, float(offset), neutral)


def neutral_likelihood(voice: Voice, sums: Floats, posts: Floats, settings: Settings) -> Floats:
    """Return how much likelier each account's voice is if it is neutral than if it is not."""
    scores = _standardised(voice, sums, posts).clip(-FURTHEST, FURTHEST)
    return np.exp(voice.offset - settings.voice_weight * scores)


def _standardised(voice: Voice, sums: Floats, posts: Floats) -> Floats:
    posts = np.maximum(posts, 1)
    precision = posts / (1 + PERSISTENCE * (posts - 1))
    return (sums / posts - voice.mean) / voice.deviation * np.sqrt(precision)
