"""Spreads work on arrays over the machine's cores."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor


def cores() -> int:
    """Return how many cores this process may use."""
    return os.process_cpu_count() or 1


def in_threads[Item, Result](work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Return the result for each item, in order. It helps where NumPy does most of the work."""
    with ThreadPoolExecutor(cores()) as pool:
        return list(pool.map(work, items))
