"""What a training cycle hands to the workers. Arrays only, and no readable text."""

import numpy as np
from msgspec import Struct


class Lexicon(Struct, frozen=True):
    """Turns a post into a lean: a point in the space of contrasts between the factions."""

    terms: np.ndarray  # Sorted.
    emphasis: np.ndarray  # For each term: more for rare ones, hashtags and accounts.
    leans: np.ndarray  # Coordinates by folds by terms. No fold's accounts shaped its own values.
    origin: np.ndarray  # Taken from every lean: what a post would score if labels meant nothing.
    viral: np.ndarray  # The sorted fingerprints of texts that very many accounts posted.
    viral_weights: np.ndarray


class Rays(Struct, frozen=True):
    """Where accounts' mean leans lie: on one ray for each faction, out of a neutral centre."""

    centre: np.ndarray
    whitening: np.ndarray  # Makes the noise of one post the same in all directions.
    directions: np.ndarray  # Factions by coordinates, whitened.
    levels: np.ndarray  # How common each level of fervour is: without a seed, then with one.


class Priors(Struct, frozen=True):
    """What is known of an account before its words are read."""

    audience: np.ndarray  # Seeds by factions: who uses each seed.
    unseeded: np.ndarray  # Log-odds of the factions at one post, and their slope in log posts.


class Response(Struct, frozen=True):
    """How far mean probabilities move when a group's true mix does: factions by factions."""

    seeded_mix: np.ndarray
    seeded: np.ndarray
    unseeded: np.ndarray  # One matrix for accounts that said little, and one for much.


class Learned(Struct, frozen=True):
    rounds: int  # With 0 there are no lexicon and rays, and seeds alone decide.
    priors: Priors
    response: Response
    doubt: np.ndarray  # The model's standard error for each share: seeded accounts, then others.
    lexicon: Lexicon | None = None
    rays: Rays | None = None
