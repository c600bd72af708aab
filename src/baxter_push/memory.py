"""Telling the C library to keep the memory that it frees."""

import ctypes

_TRIM_THRESHOLD, _TOP_PAD, _MMAP_THRESHOLD = -1, -2, -3


def keep_freed_memory() -> None:
    """By default glibc hands each large tensor back to the kernel, and faulting it in again halves torch's speed."""
    for option, megabytes in ((_MMAP_THRESHOLD, 32), (_TRIM_THRESHOLD, 256), (_TOP_PAD, 16)):
        ctypes.CDLL(None).mallopt(option, megabytes << 20)
