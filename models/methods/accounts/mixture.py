"""How likely an account's mean lean is under each faction, and under none.

Neutral accounts lie about a centre. A faction is a direction from there, along which an account
lies at one of a few intensities, plus normal noise that shrinks as it posts.
"""

from dataclasses import dataclass

import numpy as np
from msgspec import Struct

from ...primitives.arrays import Floats, normalised
from .settings import Settings


class Mixture(Struct, frozen=True):
    """The components of the Gaussian mixture."""

    centre: np.ndarray
    directions: np.ndarray  # Factions by coordinates.
    whitening: np.ndarray  # Makes the noise of one post the same in all directions.


@dataclass(frozen=True)
class Leans:
    """Accounts as the mixture sees them."""

    points: Floats  # Coordinates by accounts.
    precision: Floats
    declared: np.ndarray

    @classmethod
    def of(cls, means: Floats, precision: Floats, declared: np.ndarray, longest: float) -> Leans:
        """Draw in the far ones, as reposts of one famous account would stretch a whole faction."""
        return cls(
            means / np.sqrt(1 + np.square(means / longest).mean(axis=0)), precision, declared
        )


def densities(
    mixture: Mixture, leans: Leans, temperature: float, settings: Settings
) -> tuple[Floats, Floats]:
    """Return the likelihoods as factions by intensities by accounts, and those of none.

    Each account's are right up to a factor, and include how common each intensity is.
    """
    intensities = np.array(settings.intensities, np.float32)
    directions = mixture.directions @ mixture.whitening.T
    along = directions @ mixture.whitening @ (leans.points - mixture.centre[:, None])
    logs = along[:, None] * intensities[:, None]
    logs -= np.outer(np.square(directions).sum(axis=1), intensities**2 / 2)[..., None]
    logs *= temperature * leans.precision
    highest = logs.max(axis=(0, 1), initial=0)
    logs -= highest
    density = np.exp(logs.clip(-30, out=logs), out=logs)
    usual, keen = np.array(settings.intensity_weights, np.float32)[:, :, None]
    density *= np.where(leans.declared, keen, usual)
    return density, np.exp(-highest.clip(max=30))


def first_mixture(leans: Leans, anchors: Floats, settings: Settings) -> Mixture:
    """Place the factions at their anchors' mean leans, about the middle of those."""
    weights = anchors * leans.precision
    means = weights @ leans.points.T / (weights.sum(axis=1, keepdims=True) + 0.5)
    keenness = np.dot(settings.intensities, settings.intensity_weights[1])
    parts = (means.mean(axis=0), (means - means.mean(axis=0)) / keenness, np.eye(len(means) - 1))
    return Mixture(*(part.astype(np.float32) for part in parts))


def memberships(mixture: Mixture, leans: Leans, prior: Floats, settings: Settings) -> Floats:
    """Return the probability of each faction and intensity. `prior` is classes by accounts."""
    joint, centre = densities(mixture, leans, settings.fit_temperature, settings)
    joint *= prior[:-1, None]
    joint /= joint.sum(axis=(0, 1)) + prior[-1] * centre
    return joint


def refitted(leans: Leans, members: Floats, weight: Floats, settings: Settings) -> Mixture:
    """Fit the centre, directions and noise by weighted least squares: the M step of EM."""
    intensities, points = np.array(settings.intensities, np.float32), leans.points.astype(float)
    factions, weighted = len(members), weight * leans.precision
    design = np.vstack([weighted, intensities @ members * weighted], dtype=float)
    totals = design.sum(axis=1)
    gram = np.diag([0.0, *(intensities**2 @ members @ weighted)])
    gram[0] = gram[:, 0] = totals
    # Without this, two factions lie on one line, along which the centre could slide unnoticed.
    penalty = 1e-3 * np.eye(factions + 1)
    penalty[1:, 1:] += settings.symmetry * totals[0] * (2 / factions) ** 2
    moments = design @ points.T
    solution = np.linalg.solve(gram + penalty, moments)
    scatter = (points * weighted) @ points.T
    floor = (1e-3 * np.trace(scatter) / len(points) + 1e-6) * np.eye(len(points))
    residual = scatter - solution.T @ (moments + penalty @ solution)
    covariance = (residual + floor) / (weight @ (leans.precision > 0) + 1e-3)
    parts = (solution[0], solution[1:], np.linalg.inv(np.linalg.cholesky(covariance)))
    return Mixture(*(part.astype(np.float32) for part in parts))


def likeliest_mix(members: Floats, mix: Floats, weight: Floats, steps: int = 3) -> Floats:
    """Move the mix of factions uphill, given memberships that were made with it as the prior."""
    chances, start = members.sum(axis=1), mix
    imagined = (0.5 + 0.005 * weight.sum()) * (start > 0)
    for _ in range(steps):
        joint = chances * (mix / start.clip(1e-12))[:, None].astype(np.float32)
        total = joint.sum(axis=0) + (1 - chances.sum(axis=0)).clip(1e-12)
        mix = normalised(joint @ (weight / total) + imagined)
    return mix
