"""Keeping glibc's allocator from holding on to free memory. Elsewhere this does nothing."""

import ctypes
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8


def use_one_heap() -> None:
    """Stop each thread from growing a heap of its own. Call it before any thread starts."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


async def release_free_memory() -> None:
    """Give back to the system what a burst of messages, or a retraining, has left free."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
