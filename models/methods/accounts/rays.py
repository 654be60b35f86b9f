"""How likely an account's mean lean is under each faction.

Accounts differ in fervour far more than one cloud for each faction allows, and a model of such
clouds hands every bland account to one faction. Here a faction is a ray out of a neutral centre,
and an account sits at one of a few levels along it, plus normal noise that shrinks with each post.
Level 0 is the centre itself: an account there says nothing about the shares.
"""

import numpy as np

from ...primitives.arrays import Floats
from .learned import Rays
from .tallies import Tallies, normalized

FERVOUR = np.array([0, 0.55, 1, 1.85], np.float32)
# Accounts with no seed, then those with one, who are keener and share their seed's topic.
USUAL_LEVELS = np.array([[0.1, 0.3, 0.45, 0.15], [0.03, 0.12, 0.35, 0.5]], np.float32)
# Left wholly free, the levels can call most accounts bland, and let a few decide the shares.
LEVEL_PULL = 0.15
CENTRE_PULL = 0.15  # Towards the lean that chance gives, with two factions.
SYMMETRY_PULL = 1.0
LONGEST_LEAN = 4.5  # Reposts of one famous account would otherwise stretch a whole ray.
STYLE = 0.07  # The part of one post's variance that stays however much an account writes.
UNSEEDED_WORTH = 300  # However many they are, accounts with no seed shape the rays as this many.


def densities(rays: Rays, tallies: Tallies) -> Floats:
    """Factions by levels by accounts, up to a factor for each account."""
    lean, precision = _mean_and_precision(tallies)
    along = rays.directions @ rays.whitening @ (lean - rays.centre[:, None])
    logs = along[:, None] * FERVOUR[:, None]
    logs -= np.outer(np.square(rays.directions).sum(axis=1), FERVOUR**2 / 2)[..., None]
    logs *= precision
    logs -= logs.max(axis=(0, 1))
    density = np.exp(logs.clip(-30, out=logs), out=logs)
    density *= np.where(tallies.seeded, rays.levels[1, :, None], rays.levels[0, :, None])
    return density


def first_rays(tallies: Tallies, labels: Floats) -> Rays:
    members = labels[:, None] * USUAL_LEVELS[1, :, None]
    return _fit(tallies, members, USUAL_LEVELS, first=True)


def refit(tallies: Tallies, members: Floats) -> Rays:
    """One step of expectation-maximisation, from the probability of each faction and level."""
    seeded, heard = tallies.seeded, tallies.said > 0
    strata = np.array([heard & ~seeded, heard & seeded], np.float32)
    levels = normalized(strata @ members.sum(axis=0).T + 1, axis=1)
    levels += LEVEL_PULL * (USUAL_LEVELS - levels)
    worth = min(1, UNSEEDED_WORTH / (float(strata[0].sum()) + 1))
    return _fit(tallies, members * (worth * strata[0] + strata[1]), levels, first=False)


def _fit(tallies: Tallies, members: Floats, levels: Floats, first: bool) -> Rays:
    """The centre and the rays by weighted least squares, and the noise about them."""
    lean, precision = _mean_and_precision(tallies)
    lean, counted = lean.astype(float), members.sum(axis=(0, 1))
    design = np.vstack([counted, FERVOUR @ members]).astype(float) * precision
    totals = design.sum(axis=1)
    gram = np.diag([0, *(FERVOUR**2 @ members @ precision)])
    gram[0] = gram[:, 0] = totals
    penalty = 1e-3 * np.eye(len(gram))
    if len(members) == 2:
        # Two rays lie on one line, along which the centre could slide unnoticed.
        penalty[0, 0] += CENTRE_PULL * totals[0]
        penalty[1:, 1:] += SYMMETRY_PULL * totals[0]
    elif first:
        penalty[1:, 1:] += 100 * totals[0]  # Until levels are known, the rays sum to zero.
    moments = design @ lean.T
    solution = np.linalg.solve(gram + penalty, moments)
    scatter = (lean * design[0]) @ lean.T
    floor = (1e-3 * np.trace(scatter) / len(lean) + 1e-6) * np.eye(len(lean))
    residual = scatter - solution.T @ (moments + penalty @ solution)
    covariance = (residual + floor) / (counted @ (precision > 0) + 1e-3)
    whitening = np.linalg.inv(np.linalg.cholesky(covariance))
    parts = (solution[0], whitening, solution[1:] @ whitening.T, levels)
    return Rays(*(part.astype(np.float32) for part in parts))


def _mean_and_precision(tallies: Tallies) -> tuple[Floats, Floats]:
    said = tallies.said.clip(0)
    lean = tallies.leans / np.maximum(said, 1e-6)
    return lean / np.sqrt(1 + np.square(lean).sum(axis=0) / LONGEST_LEAN**2), said / (
        1 + STYLE * said
    )
