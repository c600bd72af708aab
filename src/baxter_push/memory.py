"""Settings of the allocator and the garbage collector, for programs that own their process."""

import atexit
import ctypes
import gc

from baxter_push.files import MEGABYTE

# The numbers of mallopt's options, from glibc's malloc.h.
_M_TRIM_THRESHOLD = -1
_M_TOP_PAD = -2
_M_MMAP_THRESHOLD = -3

_LARGEST_FROM_HEAP = 32 * MEGABYTE  # The most that glibc allows. Larger blocks are mapped one by one.
_FREE_BEFORE_TRIMMING = 256 * MEGABYTE
_HEAP_GROWTH = 16 * MEGABYTE
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def keep_freed_memory() -> None:
    """By default glibc hands each large tensor back to the kernel, and faulting it in again slows torch down.

    This changes the whole process for good, so it is for commands and nodes. The library never calls it.
    """
    libc = ctypes.CDLL(None)
    libc.mallopt(_M_MMAP_THRESHOLD, _LARGEST_FROM_HEAP)
    libc.mallopt(_M_TRIM_THRESHOLD, _FREE_BEFORE_TRIMMING)
    libc.mallopt(_M_TOP_PAD, _HEAP_GROWTH)


def collect_garbage_seldom() -> None:
    """Torch and SciPy make many lasting objects, which Python would search again and again, and once more at exit.

    This too changes the whole process, so it is for commands.
    """
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def shorten_collection_pauses() -> None:
    """Leave every object made so far out of later garbage collections. Call it once a node has started up.

    Searching the libraries' objects stops every thread for tenths of a second, which is as long as a robot waits for
    its next command. This too changes the whole process.
    """
    gc.freeze()
