"""What a training hands to the workers. Arrays only, and no readable text."""

import numpy as np
from msgspec import Struct

from ...campaign.schema import Campaign
from ...measures.adjustment import Response, no_response
from .bursts import NO_BURSTS, Bursts
from .declarations import Declarations
from .lexicon import Lexicon
from .mixture import Mixture
from .topic import Topic
from .voice import Voice

SEEDS_ALONE_ERROR = 1.4  # In log-odds, as when each faction's logarithm has a deviation of 1.


class Words(Struct, frozen=True):
    """All that is needed to judge an account by what it writes."""

    terms: np.ndarray  # Sorted.
    topic: Topic
    off_topic_odds: float
    voice: Voice
    lexicon: Lexicon
    mixture: Mixture
    temperature: float  # The power on its likelihood, which is lower with few anchors.


class Learned(Struct, frozen=True):
    """A trained model of the accounts method."""

    audience: np.ndarray  # Keywords by classes: who uses each declaring keyword.
    declared_mix: np.ndarray
    response: Response  # Its prior is the mix of the undeclared partisans.
    standard_error: np.ndarray  # Of each faction's log-odds in that mix. It may be infinite.
    bursts: Bursts = NO_BURSTS
    words: Words | None = None  # Without them, seeds alone decide.
    meaningless: bool = False  # Whether the seeds fail to divide the accounts.


def seeds_alone(campaign: Campaign) -> Learned:
    """Return a model by which the undeclared accounts are mixed as the declared ones are."""
    factions = len(campaign.factions)
    even, errors = np.full(factions, 1 / factions), np.full(factions, SEEDS_ALONE_ERROR)
    return Learned(Declarations(campaign).meanings, even, no_response(even), errors)
