"""The one way that Numba kernels are declared.

Numba compiles a kernel's callees and constants into it, but checks only the kernel's own file before it reuses its
cache. So each module's cache folder is named after everything that its kernels can have taken from elsewhere.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import sys
from enum import EnumMeta
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any, Callable, TypeVar, cast

import numba
import numpy as np
from numba.extending import is_jitted

from baxter_push.files import cache_folder

# Single precision inside kernels, where the types that stubs give it do not hold.
f32: Any = np.float32
F = TypeVar("F", bound=Callable[..., Any])
_DIGEST_LENGTH = 16  # Hexadecimal digits.


def kernel(function: F) -> F:
    """Compile a function on its first call, and cache it on disk if the cache folder can be written.

    Args:
        function: It runs without the GIL and with fast maths, so it must meet no NaN or infinity. The constants
            that it reads are defined above its module's first kernel.
    """
    return _compile(function)


def inline_kernel(function: F) -> F:
    """Like ``kernel``, but copied into each caller, so that a hot loop still vectorises.

    Args:
        function: A small one.
    """
    return _compile(function, inline="always")


def _compile(function: F, **options: Any) -> F:
    folder = cache_folder() / "kernels" / _module_digest(function.__module__)
    cache = _can_write(folder)  # Numba itself would fall back on a folder with no digest, and then fail.
    config: Any = numba.config
    users_folder = config.CACHE_DIR
    config.CACHE_DIR = str(folder)
    try:
        return cast(F, numba.njit(cache=cache, nogil=True, fastmath=True, error_model="numpy", **options)(function))
    finally:
        config.CACHE_DIR = users_folder


def _can_write(folder: Path) -> bool:
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return os.access(folder, os.W_OK)


@lru_cache(maxsize=None)
def _module_digest(name: str) -> str:
    """Covers the module's source, the options above, and its globals as they stand at its first kernel."""
    module = sys.modules[name]
    digest = hashlib.sha256(_source(module) + _source(sys.modules[__name__]))
    for key, value in vars(module).items():
        if not key.startswith("__"):
            digest.update(_fingerprint(value, name))
    return digest.hexdigest()[:_DIGEST_LENGTH]


def _fingerprint(value: Any, user: str) -> bytes:
    """What a kernel of the module ``user`` would take from a global; nothing, if kernels cannot read its kind."""
    if is_jitted(value) and value.__module__ != user:
        return _module_digest(value.__module__).encode()
    if isinstance(value, (int, float, str, np.generic, np.dtype)):
        return repr(value).encode()
    if isinstance(value, np.ndarray):
        return repr((value.dtype, value.shape)).encode() + value.tobytes()
    if isinstance(value, (tuple, EnumMeta)):
        return b",".join(_fingerprint(item, user) for item in value)
    if isinstance(value, ModuleType) and value.__name__.split(".")[0] == user.split(".")[0]:
        return _source(value)
    return b""


def _source(module: ModuleType) -> bytes:
    return Path(str(module.__file__)).read_bytes()
