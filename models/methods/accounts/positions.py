"""Places accounts along the main line of division between the factions."""

import numpy as np

from ...primitives.arrays import Floats
from .evidence import Evidence
from .learned import Words
from .settings import Settings
from .topic import on_topic_chance


def positions_of(words: Words, tallies: Evidence, settings: Settings) -> tuple[Floats, Floats]:
    """Return each account's position, and each faction's typical one, which is at most 1 from 0.

    The line is the first principal axis of the factions' directions, with the first faction on its
    negative side. Seeds play no part. An account that is off topic or wrote too little gets NaN.
    """
    mixture = words.mixture
    directions = mixture.directions @ mixture.whitening.T
    axis = np.linalg.svd(directions, full_matrices=False)[2][0]
    typical = directions @ axis
    scale = np.copysign(1 / max(np.abs(typical).max(), 1e-9), -typical[0])
    means = tallies.lean.T / tallies.read.clip(1e-6)
    positions = scale * axis @ mixture.whitening @ (means - mixture.centre[:, None])
    on_topic = tallies.declared.any(axis=1) | (
        on_topic_chance(tallies.topic, words.off_topic_odds) > 0
    )
    return np.where(
        on_topic & (tallies.read >= settings.least_read), positions, np.nan
    ), scale * typical
