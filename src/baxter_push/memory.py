"""Telling the C library to keep the memory that it frees."""

import ctypes

from baxter_push.files import MEGABYTE

# The numbers of mallopt's options, from glibc's malloc.h.
_M_TRIM_THRESHOLD = -1
_M_TOP_PAD = -2
_M_MMAP_THRESHOLD = -3

_LARGEST_FROM_HEAP = 32 * MEGABYTE  # The most that glibc allows. Larger blocks are mapped one by one.
_FREE_BEFORE_TRIMMING = 256 * MEGABYTE
_HEAP_GROWTH = 16 * MEGABYTE


def keep_freed_memory() -> None:
    """By default glibc hands each large tensor back to the kernel, and faulting it in again slows torch down.

    This changes the whole process for good, so it is for commands and nodes. The library never calls it.
    """
    libc = ctypes.CDLL(None)
    libc.mallopt(_M_MMAP_THRESHOLD, _LARGEST_FROM_HEAP)
    libc.mallopt(_M_TRIM_THRESHOLD, _FREE_BEFORE_TRIMMING)
    libc.mallopt(_M_TOP_PAD, _HEAP_GROWTH)
