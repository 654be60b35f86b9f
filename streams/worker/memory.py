"""Keeps a worker from holding memory that it has no more use for."""

import asyncio
import gc
from collections.abc import Callable

from ...models.primitives.memory import release_memory

RELEASE_SECONDS = 5


async def keep_releasing_memory(progress: Callable[[], object]) -> None:
    """Release memory every few seconds for ever, except while `progress()` stands still."""
    gc.freeze()  # What is loaded by now stays, so no collection need look at it.
    before = None
    while True:
        await asyncio.sleep(RELEASE_SECONDS)
        if (now := progress()) != before:
            before = now
            release_memory()
