"""Counts each record once, though intake sends a record again after a crash."""

from collections import Counter

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ..ingest.packs import Pack

MAX_GAPS = 100


class Progress(Struct):
    """Records what a partition has been sent, each record once however often it was delivered."""

    received: int = 0
    skipped: dict[str, int] = {}
    gaps: list[tuple[float, float, str]] = []
    last_arrival: float = 0
    positions: dict[int, int] = {}  # The last one seen from each partition of the posts topic.


def advance(before: Progress, pack: Pack) -> tuple[Progress, NDArray[np.bool_]]:
    """Return the progress after the pack, and which of its rows are here for the first time."""
    positions = dict(before.positions)
    first_time = np.ones(len(pack.rows), bool)
    for origin in np.unique(pack.origins).tolist():
        members, seen = pack.origins == origin, positions.get(origin, -1)
        first_time[members] = pack.positions[members] > seen
        positions[origin] = max(seen, int(pack.positions[members].max()))
    skipped, gaps = Counter(before.skipped), list(before.gaps)
    for note in pack.notes:
        # Notes travel apart from rows, so they have marks of their own.
        if note.position > positions.get(~note.origin, -1):
            positions[~note.origin] = note.position
            if note.gap:
                gaps.append((*note.gap, note.reason))
            else:
                skipped[note.reason] += 1
    after = Progress(
        received=before.received + int(pack.rows["copies"][first_time].sum()),
        skipped=dict(skipped),
        gaps=joined_gaps(gaps)[-MAX_GAPS:],
        last_arrival=float(pack.rows["arrived"].max(initial=before.last_arrival)),
        positions=positions,
    )
    return after, first_time


def joined_gaps(gaps: list[tuple[float, float, str]]) -> list[tuple[float, float, str]]:
    """Sort gaps and join those that overlap, as when a long outage is reported again."""
    joined: list[tuple[float, float, str]] = []
    for start, end, reason in sorted(gaps):
        if joined and start <= joined[-1][1] and reason == joined[-1][2]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1]), reason
        else:
            joined.append((start, end, reason))
    return joined
