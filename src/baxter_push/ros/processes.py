"""Child processes that cannot outlive us, and where the package's own files are."""

from __future__ import annotations

import atexit
import contextlib
import importlib.util
import os
import signal
import socket
import subprocess
from pathlib import Path
from typing import Any, Sequence

import rospkg

from baxter_push.errors import CellError

_LOOPBACK_LIBRARY = "libbaxter_push_loopback.so"


def start(command: Sequence[str], grace: float = 0.0, **options: Any) -> subprocess.Popen:
    """Start a child that ends with us.

    Call it from a thread that lives as long as the child should: the kernel ends the child with that thread.

    Args:
        command: The program and its arguments.
        grace: If not 0, the child is interrupted and given this many seconds to tidy up. Otherwise it is killed.
        **options: For ``subprocess.Popen``.
    """
    ending = signal.SIGINT if grace else signal.SIGKILL
    tied = ["setpriv", "--pdeathsig", ending.name, *command]
    blocked = signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])  # Ray blocks it, and children inherit that.
    try:
        process = subprocess.Popen(tied, stdin=subprocess.DEVNULL, start_new_session=True, **options)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
    atexit.register(stop, process, grace)
    return process


def stop(process: subprocess.Popen, grace: float = 0.0) -> None:
    """End a child, and wait until it has gone.

    Args:
        process: As ``start`` gave it.
        grace: If not 0, it is first interrupted and given this many seconds to tidy up.
    """
    if grace and process.poll() is None:
        process.send_signal(signal.SIGINT)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(grace)
    process.kill()
    process.wait()


def free_port() -> int:
    """A TCP port on loopback that nothing listens on just now."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def share(*parts: str) -> Path:
    """The path of a file of this ROS package, from the ``parts`` of its path inside the package."""
    return Path(rospkg.RosPack().get_path("baxter_push"), *parts)


def built(name: str) -> Path | None:
    """The file ``name`` under lib/ of the first sourced workspace that has it, or None."""
    for prefix in [*_listed_in("CMAKE_PREFIX_PATH"), "/usr"]:
        path = Path(prefix, "lib", name)
        if path.exists():
            return path
    return None


def loopback_only() -> dict[str, str]:
    """The environment that keeps a child's sockets on loopback; roscpp and Gazebo listen everywhere without it."""
    library = built(_LOOPBACK_LIBRARY)
    if library is None:
        raise CellError(f"{_LOOPBACK_LIBRARY} is in no sourced workspace: use scripts/run, or build and source yours")
    libraries = [str(library), *_listed_in("LD_PRELOAD")]
    each_once = dict.fromkeys(libraries)
    return {"LD_PRELOAD": ":".join(each_once)}


def importable(module: str) -> bool:
    """Whether ``module`` can be found. It is not imported."""
    return importlib.util.find_spec(module) is not None


def _listed_in(variable: str) -> list[str]:
    """The entries of an environment variable that is a list of paths."""
    return [entry for entry in os.environ.get(variable, "").split(":") if entry]
