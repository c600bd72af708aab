"""The one way that Numba kernels are declared."""

from __future__ import annotations

import hashlib
from functools import lru_cache
from pathlib import Path
from typing import Any, Callable, TypeVar, cast

import numba
import numpy as np

from baxter_push.files import cache_folder

# Single precision inside kernels, where the types that stubs give it do not hold.
f32: Any = np.float32
F = TypeVar("F", bound=Callable[..., Any])


@lru_cache(maxsize=None)
def _cache(folder: Path) -> str:
    """Numba misses edits to a kernel's callees in other files, so the cache is named after all that it can use.

    That is the kernels in its own folder, and the task's kernels and records.
    """
    sources = [path.read_bytes() for each in (folder, folder.with_name("task")) for path in sorted(each.glob("*.py"))]
    digest = hashlib.sha256(b"".join(text for text in sources if b"kernel\n" in text or b"np.dtype(" in text))
    return str(cache_folder() / "kernels" / digest.hexdigest()[:16])


def _compile(function: F, **options: Any) -> F:
    config: Any = numba.config
    theirs, config.CACHE_DIR = config.CACHE_DIR, _cache(Path(function.__code__.co_filename).parent)
    try:
        return cast(F, numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy", **options)(function))
    finally:
        config.CACHE_DIR = theirs


def kernel(function: F) -> F:
    return _compile(function)


def inline_kernel(function: F) -> F:
    """For small functions in hot loops, which then vectorise."""
    return _compile(function, inline="always")
