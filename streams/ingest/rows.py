"""What is known of a post apart from its terms, and which of two copies counts."""

from collections.abc import Iterator, Mapping
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ...models.places.regions import NOWHERE
from ...models.primitives.arrays import Indices, distinct, ranges, run_starts


class RowKind(IntEnum):
    """Says what a row stands for. Among rows of one post, a higher kind beats a lower one."""

    STUB = 0  # A copy that lost: only its count and arrival remain. An empty slot reads as one.
    POST = 1
    DELETE = 2
    CLOSE = 3


CLOCK_TOLERANCE = 3600  # A post dated this long after its arrival is taken as misdated.
ACCOUNT_HASH, POST_HASH = "rank", "draw"  # The names that stored rows carry.
ROW = np.dtype(
    [
        ("key", "<u8"),  # The post's pseudonym.
        ("account", "<u8"),  # Its author's.
        ("version", "<i8"),
        ("time", "<f8"),  # As the post states it. Infinite if it states none.
        ("arrived", "<f8"),
        ("digest", "<u4"),  # Of all that makes its terms: text, language and reposted account.
        ("handle", "<u4"),  # The pseudonym of the author's screen name, for @seeds.
        ("copies", "<u4"),
        # Short hashes of the author and of the id. They take no key, so that samples and caps
        # choose alike everywhere.
        (ACCOUNT_HASH, "<u2"),
        (POST_HASH, "<u2"),
        ("region", "<i2"),
        ("kind", "u1"),
    ]
)
CONTENT = ("kind", "version", "time", "digest", "region", "handle")


def best_of_each(rows: np.ndarray, seed_ranks: Mapping[int, int]) -> tuple[Indices, np.ndarray]:
    """Return the winner of each key, by position and with its copies merged in, in key order.

    Of equals the first wins. Nothing else depends on the order of `rows`. `seed_ranks` gives the
    handles that are seeds a rank below 0, so that the pseudonym key decides nothing that counts.
    """
    order = np.argsort(keys := rows["key"].copy())
    starts = run_starts(keys.take(order))
    winners, sizes = order.take(starts), np.diff(starts, append=len(rows))
    best = rows.take(winners)
    if len(contested := np.flatnonzero(sizes > 1)):
        copies = np.sort(order[ranges(starts[contested], sizes[contested])])
        chosen, merged = _contest(rows.take(copies), seed_ranks)
        winners[contested] = copies[chosen]
        best.put(contested, merged)
    return winners, best


def _contest(rows: np.ndarray, seed_ranks: Mapping[int, int]) -> tuple[Indices, np.ndarray]:
    seeded = np.flatnonzero(np.isin(rows["handle"], list(seed_ranks)))
    handles = rows["handle"].astype(np.int64)
    handles[seeded] = [seed_ranks[handle] for handle in handles[seeded].tolist()]
    precedence = (
        *(~rows["kind"], ~rows["version"], rows["time"], rows["region"] == NOWHERE),
        *(rows["digest"], rows["region"], handles),
    )
    order = np.lexsort((*reversed(precedence), rows["key"]))
    starts = run_starts(rows["key"][order])
    best = rows.take(order[starts])
    best["copies"] = np.add.reduceat(rows["copies"][order], starts)
    best["arrived"] = np.minimum.reduceat(rows["arrived"][order], starts)
    return order[starts], best


def is_dated(rows: np.ndarray) -> NDArray[np.bool_]:
    """Tell which rows state a time, and one that is not in the future."""
    return rows["time"] <= rows["arrived"] + CLOCK_TOLERANCE


def effective_times(rows: np.ndarray) -> NDArray[np.float64]:
    """Return each post's time: its own, or its arrival if its own is missing or in the future."""
    return np.minimum(rows["time"], rows["arrived"])


def join_rows(parts: list[np.ndarray]) -> np.ndarray:
    """Join arrays of rows into one that can be written to."""
    # Concatenating records field by field is ten times slower than joining their bytes.
    return np.frombuffer(
        bytearray().join(np.ascontiguousarray(p).view("u1").data for p in parts), ROW
    )


def partitions_of(rows: np.ndarray, partitions: int) -> NDArray[np.uint64]:
    """Return the partition that holds each row's account."""
    return rows["account"] % np.uint64(partitions)


def by_partition(rows: np.ndarray, partitions: int) -> Iterator[tuple[int, Indices]]:
    """Yield each partition that holds some of the rows' accounts, and the positions of its rows."""
    homes = partitions_of(rows, partitions)
    for partition in distinct(homes).tolist():
        yield partition, np.flatnonzero(homes == partition)
