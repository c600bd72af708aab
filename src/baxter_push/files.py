"""Reading users' files within limits, and writing ours so that a crash never leaves half of one."""

from __future__ import annotations

import fcntl
import os
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

import filelock

from baxter_push.errors import InputError

MEGABYTE = 1 << 20


def check_file(path: Path, limit_mb: int) -> None:
    """Check a file before it is read.

    Args:
        path: The file.
        limit_mb: The largest size to accept, in megabytes.

    Raises:
        InputError: If it is missing, empty or over the limit.
    """
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    size = path.stat().st_size
    if size == 0:
        raise InputError(f"{path}: the file is empty")
    if size > limit_mb * MEGABYTE:
        raise InputError(f"{path}: {size / MEGABYTE:.0f} MB is over the limit of {limit_mb} MB")


def read_text(path: Path, limit_mb: int) -> str:
    """Read UTF-8 text, with or without a byte-order mark.

    Args:
        path: The file.
        limit_mb: The largest size to accept, in megabytes.

    Raises:
        InputError: If it is missing, empty, over the limit or in another encoding.
    """
    check_file(path, limit_mb)
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: expected UTF-8 text ({error.reason}); save it as UTF-8") from error


def write_atomically(path: Path, content: bytes | str, overwrite: bool = True) -> None:
    """Write a file whole or not at all, even if the process dies, the disk fills or another writes it too.

    Args:
        path: The file. Its folder is made if need be.
        content: Bytes, or text to write as UTF-8.
        overwrite: Whether it may take the place of a file that is there.

    Raises:
        InputError: If there is one, and it may not.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    with _turn_to_write(path.parent):
        if not overwrite:
            claim_new_file(path)
        try:
            with partial.open("wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


@contextmanager
def _turn_to_write(folder: Path) -> Iterator[None]:
    """The lock is on the folder itself, so that no file is left behind for it."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        fcntl.flock(descriptor, fcntl.LOCK_UN)  # Closing would not do, if a fork has the descriptor too.
        os.close(descriptor)


def claim_new_file(path: Path) -> None:
    """Fail now, and not after minutes of work, if a result could not be saved.

    Args:
        path: The file that will be written. Its folder is made, but it is not.

    Raises:
        InputError: If it exists, or cannot be written.
    """
    if path.exists():
        raise InputError(f"{path} already exists; remove it or choose another name")
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"{path.parent} cannot be written to")


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Hold a folder against other processes. The kernel lets go if this one dies.

    Args:
        folder: It is made if need be.

    Raises:
        InputError: If another process holds it.
    """
    folder.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout as error:
        raise InputError(f"{folder} is in use by another run; choose another folder") from error
    try:
        yield
    finally:
        lock.release()


def cache_folder() -> Path:
    """Where files that can be made again are kept."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "baxter_push"
