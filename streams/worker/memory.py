"""Keeps a worker from holding memory that it has no more use for."""

import asyncio
import gc
from collections.abc import Callable

from ...models.primitives.memory import release_memory

RELEASE_SECONDS, LONGEST_RELEASE_SECONDS = 5, 60


async def keep_releasing_memory(progress: Callable[[], object], workers: Callable[[], int]) -> None:
    """Release memory every few seconds for ever, except while `progress()` stands still.

    The more workers share the posts, the more slowly the memory of each grows.
    """
    gc.freeze()  # What is loaded by now stays, so no collection need look at it.
    before = None
    while True:
        await asyncio.sleep(min(RELEASE_SECONDS * max(workers(), 1), LONGEST_RELEASE_SECONDS))
        if (now := progress()) != before:
            before = now
            release_memory()
