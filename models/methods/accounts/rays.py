"""How likely an account's mean lean is under each faction.

Accounts differ in fervour far more than a single cloud for each faction allows, and a model of
such clouds hands every bland account to one faction. Here a faction is a ray out of a neutral
centre, and an account sits at one of a few levels along it. Level 0 is the centre itself: an
account there says nothing about the shares. The noise is Student's t, and shrinks with each post.
"""

from dataclasses import dataclass

import numpy as np

from ..base import Floats
from .learned import Rays
from .tallies import Tallies, normalized

FERVOUR = np.array([0, 0.5, 1, 2], np.float32)
STYLE = 0.1  # The part of one post's variance that stays however much an account writes.
FREEDOM = 10
UNSEEDED_FIT = 1.0
SYMMETRY = 0.0


@dataclass(frozen=True)
class Placement:
    """Factions by levels by accounts."""

    density: Floats  # Up to a factor for each account.
    distance: Floats  # Squared, in units of the level's noise.

    @property
    def likelihood(self) -> Floats:
        return self.density.sum(axis=1)


def place(rays: Rays, tallies: Tallies) -> Placement:
    lean, precision = _mean_and_precision(tallies)
    point = rays.whitening @ (lean - rays.centre[:, None])
    ends = rays.directions[:, None] * FERVOUR[:, None]
    distance = -2 * ends @ point
    distance += (point * point).sum(axis=0)
    distance += (ends * ends).sum(axis=2, keepdims=True)
    distance *= precision / rays.noise[:, None]
    logs = np.log(np.abs(distance) + FREEDOM)
    logs *= -(FREEDOM + len(point)) / 2
    logs -= logs.max(axis=(0, 1))
    levels = rays.levels * rays.noise ** (-len(point) / 2)
    density = np.exp(logs, out=logs)
    density *= np.where(tallies.seeded, levels[1, :, None], levels[0, :, None])
    return Placement(density, distance)


def first_rays(tallies: Tallies, labels: Floats) -> Rays:
    """With every account at level 1 of the faction that it is labelled with."""
    members = labels[:, None] * (FERVOUR == 1)[:, None]
    noise = np.ones(len(FERVOUR), np.float32)
    levels = np.full((2, len(FERVOUR)), 1 / len(FERVOUR), np.float32)
    return _fit(tallies, members, members, noise, levels, symmetric=True)


def refit(rays: Rays, tallies: Tallies, placement: Placement, posterior: Floats) -> Rays:
    """One step of expectation-maximisation."""
    coordinates = len(rays.centre)
    members = placement.density * (posterior / (placement.likelihood + 1e-30))[:, None]
    members *= tallies.said > 0
    by_level = members.sum(axis=0)
    seeded = tallies.seeded
    levels = normalized(np.array([by_level @ ~seeded, by_level @ seeded]) + 1, axis=1)
    members *= np.where(seeded, 1, UNSEEDED_FIT).astype(np.float32)
    pull = members * (FREEDOM + coordinates) / (FREEDOM + placement.distance)
    spread = (pull * placement.distance).sum(axis=(0, 2)) * rays.noise / coordinates
    noise = (spread + 5) / (members.sum(axis=(0, 2)) + 5)
    noise /= np.exp(np.log(noise).mean())
    # Two rays lie on one line, where nothing but symmetry can say which point is the centre.
    return _fit(tallies, members, pull / noise[:, None], noise, levels, symmetric=coordinates == 1)


def _fit(
    tallies: Tallies, members: Floats, pull: Floats, noise: Floats, levels: Floats, symmetric: bool
) -> Rays:
    """The centre and the rays by weighted least squares, and the noise about them."""
    lean, precision = _mean_and_precision(tallies)
    pull = pull * precision
    design = np.vstack([pull.sum(axis=(0, 1)), FERVOUR @ pull]).astype(float)
    totals = design.sum(axis=1)
    gram = np.diag([0, *(FERVOUR**2 @ pull).sum(axis=1)]) + 1e-6 * np.eye(len(design))
    gram[0] = gram[:, 0] = totals
    gram[1:, 1:] += (100 if symmetric else SYMMETRY) * totals[0]
    moments = design @ lean.T
    solution = np.linalg.solve(gram, moments)
    scatter = (lean * design[0]) @ lean.T
    residual = (
        scatter - solution.T @ moments + 1e-3 * np.trace(scatter) / len(lean) * np.eye(len(lean))
    )
    covariance = residual / (members * (tallies.said > 0)).sum() + 1e-9 * np.eye(len(lean))
    whitening = np.linalg.inv(np.linalg.cholesky(covariance))
    parts = (solution[0], whitening, solution[1:] @ whitening.T, noise, levels)
    return Rays(*(part.astype(np.float32) for part in parts))


def _mean_and_precision(tallies: Tallies) -> tuple[Floats, Floats]:
    said = tallies.said.clip(0)
    return tallies.leans / np.maximum(said, 1e-6), said / (1 + STYLE * said)
