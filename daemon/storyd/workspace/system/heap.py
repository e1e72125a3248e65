"""Keeps glibc's allocator from holding on to free memory. With any other C library, these do nothing."""

import ctypes
import sys

_M_ARENA_MAX = -8


def _call(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)


def share_one_heap() -> None:
    """Otherwise each thread gets its own, and what one has freed is of no use to the next."""
    _call("mallopt", _M_ARENA_MAX, 1)


def return_free_memory() -> None:
    _call("malloc_trim", 0)
