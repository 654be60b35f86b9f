"""Runs two independent jobs at once, where the caller can spare the memory for both."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar

_allowed = ContextVar("threads", default=False)


@contextmanager
def allowing_threads(allowed: bool) -> Iterator[None]:
    """Say whether `together` may start a thread, within this block and from this thread."""
    token = _allowed.set(allowed)
    try:
        yield
    finally:
        _allowed.reset(token)


def together[First, Second](
    first: Callable[[], First], second: Callable[[], Second]
) -> tuple[First, Second]:
    """Return the results of both, with the first in a thread of its own if that is allowed."""
    if not _allowed.get():
        return first(), second()
    with ThreadPoolExecutor(1) as pool:
        other, own = pool.submit(first), second()
        return other.result(), own
