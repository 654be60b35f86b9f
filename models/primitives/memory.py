"""Gives the system back the memory that growing arrays and finished jobs leave unused."""

import ctypes
import gc

OWN_PAGES_BYTES, SPARE_BYTES = 8 * 2**20, 32 * 2**20
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8

# glibc keeps the holes in its heap, which come to a third of it. Other C libraries need no asking.
_trim, _set = (
    getattr(ctypes.CDLL(None), name, lambda *_: 0) for name in ("malloc_trim", "mallopt")
)


def keep_large_arrays_apart() -> None:
    """Give them pages of their own, so that their room to grow takes no memory until it is used."""
    _set(_M_MMAP_THRESHOLD, OWN_PAGES_BYTES)
    _set(_M_TRIM_THRESHOLD, SPARE_BYTES)
    _set(_M_ARENA_MAX, 1)  # What one thread frees, another can then use.


def release_memory() -> None:
    """Return the heap's free pages to the system."""
    gc.collect()  # Collections are otherwise rare.
    _trim(0)
