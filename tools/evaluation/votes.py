"""The first paper's measures of estimated shares against official percentages."""

from collections.abc import Mapping

import numpy as np
from msgspec import Struct


class VoteErrors(Struct):
    """How far one estimate is from a result."""

    scaled: dict[str, float]  # The estimate, as percentages with the same sum as the result's.
    mae: float  # In points.
    mape: float  # A fraction.
    log_acc: float | None  # None if an estimate is zero.
    winner: str | None  # None for a tie.
    winner_right: bool


def vote_errors(
    estimate: Mapping[str, float | None], result: Mapping[str, float]
) -> VoteErrors | None:
    """None if there is no result, or no estimate."""
    said, real = np.array([estimate[name] or 0.0 for name in result]), np.array([*result.values()])
    if not said.any():
        return None
    said = said * real.sum() / said.sum()
    scaled = dict(zip(result, said.tolist(), strict=True))
    return VoteErrors(
        scaled,
        mae=float(np.abs(said - real).mean()),
        mape=float((np.abs(said - real) / real).mean()),
        log_acc=float(1 - np.abs(np.log(said / real)).mean()) if said.all() else None,
        winner=winner(scaled),
        winner_right=winner(scaled) is not None and winner(scaled) == winner(result),
    )


def winner(shares: Mapping[str, float]) -> str | None:
    """Name the largest share, or None for a tie."""
    best = [name for name, share in shares.items() if share > max(shares.values()) - 1e-9]
    return best[0] if len(best) == 1 else None
