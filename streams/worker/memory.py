"""Gives the system back the memory that growing arrays and finished jobs leave unused."""

import asyncio
import ctypes
from collections.abc import Callable

RELEASE_SECONDS = 5

# glibc keeps the holes in its heap, which come to a third of it. Other C libraries need no asking.
_trim = getattr(ctypes.CDLL(None), "malloc_trim", lambda _: 0)


def release_memory() -> None:
    """Return the heap's free pages to the system."""
    _trim(0)


async def keep_releasing_memory(progress: Callable[[], object]) -> None:
    """Release memory every few seconds for ever, except while `progress()` stands still."""
    before = None
    while True:
        await asyncio.sleep(RELEASE_SECONDS)
        if (now := progress()) != before:
            before = now
            release_memory()
