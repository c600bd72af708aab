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


def start(command: Sequence[str], grace: float = 0.0, **options: Any) -> subprocess.Popen:
    """Call it from a thread that lives as long as the child should: the kernel ends the child with that thread.

    With ``grace``, the child is interrupted and given that many seconds to tidy up; otherwise it is killed.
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
    if grace and process.poll() is None:
        process.send_signal(signal.SIGINT)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(grace)
    process.kill()
    process.wait()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def share(*parts: str) -> Path:
    return Path(rospkg.RosPack().get_path("baxter_push"), *parts)


def built(name: str) -> Path | None:
    """A file under lib/ of any sourced workspace."""
    prefixes = [*filter(None, os.environ.get("CMAKE_PREFIX_PATH", "").split(":")), "/usr"]
    return next((path for prefix in prefixes if (path := Path(prefix, "lib", name)).exists()), None)


def loopback_only() -> dict[str, str]:
    """The environment that keeps a child's sockets on loopback; roscpp and Gazebo listen everywhere without it."""
    preloaded = [str(built("libbaxter_push_loopback.so")), *os.environ.get("LD_PRELOAD", "").split(":")]
    return {"LD_PRELOAD": ":".join(dict.fromkeys(filter(None, preloaded)))}


def importable(module: str) -> bool:
    return importlib.util.find_spec(module) is not None
