"""Notices a worker that is alive and yet takes none of its packs, as when Faust hangs."""

import asyncio
from collections.abc import Callable

CHECK_SECONDS = 5
PATIENCE = 12  # Checks, which a frozen process does not make. A rebalance can take half as long.


class StuckError(Exception):
    """Says that packs have waited for too long with no cause, so the worker must start again."""


async def raise_if_stuck(waiting: Callable[[], bool], progress: Callable[[], object]) -> None:
    """Raise once `waiting()` has stayed true for a minute in which `progress()` never changed."""
    before, unchanged = None, 0
    while unchanged < PATIENCE:
        await asyncio.sleep(CHECK_SECONDS)
        now = progress()
        before, unchanged = now, unchanged + 1 if waiting() and now == before else 0
    raise StuckError(f"packs have waited for {PATIENCE * CHECK_SECONDS} s, and none was taken")
