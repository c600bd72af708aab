"""A ROS cell for a program that is not a node.

A process can be only one node, of one master, for ever. So the node is a child process, and the caller's own
environment, signals and logging stay as they are. Any number of these can be open at once.
"""

from __future__ import annotations

import contextlib
import multiprocessing
import subprocess
import sys
import weakref
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Iterator

import numpy as np

from baxter_push.cell.interface import GroundTruth
from baxter_push.config import Config
from baxter_push.errors import CellError, InputError
from baxter_push.perception.clouds import Cloud
from baxter_push.sim.settings import WorldSettings

BUILTIN = "builtin"
STARTED_CELLS = ("gazebo", "rehearsal")  # These are started for the caller; any other must be running.
_HOST = "baxter_push.ros.cell_host"
_CLOSING_SECONDS = 30


def check_cell(name: str, config: Config) -> None:
    """Raise InputError unless ``name`` names a cell that can honour every setting in ``config``."""
    if name not in (BUILTIN, *STARTED_CELLS, "baxter") and not str(name).startswith("/"):
        raise InputError(f"cell is builtin, gazebo, rehearsal, baxter, or a running cell's namespace; got {name!r:.60}")
    if name != "gazebo" and config.cell.lab not in ("auto", "plain"):
        raise InputError(f"cell.lab is {config.cell.lab}, but only the gazebo cell can be set up as that lab")
    if name == BUILTIN:
        return
    plain = WorldSettings()
    builtin_only = {
        "look": config.look != plain.look,
        "disturbances": config.disturbances != plain.disturbances,
        "physics.move_noise": config.physics.move_noise != plain.physics.move_noise,
    }
    for key, changed in builtin_only.items():
        if changed:
            raise InputError(f"{key} is set, but only the built-in simulator has it, and not the cell {name}")


class RemoteCell:
    """A ``cell.interface.SimulatedCell``; on a real cell the scene methods fail. Close it after use.

    If the caller dies, or is interrupted in a move, the arm is halted.

    Args:
        name: "gazebo" or "rehearsal" starts that cell, on a master of its own on loopback. "baxter", or a namespace
            such as "/baxter_push/gazebo", joins a cell that is running at ROS_MASTER_URI.
        config: The settings of a cell that is started.

    Attributes:
        facts: What the cell says of itself.
        simulated: False unless the cell says that it is.
    """

    def __init__(self, name: str, config: Config) -> None:
        self.name = name
        self._pipe, far_end = multiprocessing.Pipe()
        with far_end:
            host = subprocess.Popen(
                [sys.executable, "-m", _HOST, str(far_end.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[far_end.fileno()],
                start_new_session=True,  # Ctrl-C must not kill it before it has halted the arm.
            )
        self.close = weakref.finalize(self, _hang_up, self._pipe, host)
        try:
            self.facts: dict[str, Any] = self._call("open", name, config.to_yaml())
        except BaseException:
            self.close()
            raise
        self.simulated = self.facts.get("simulated") is True

    def __reduce__(self) -> Any:
        raise TypeError(f"the open cell {self.name} cannot be copied; make another in the process that needs it")

    @contextlib.contextmanager
    def reserved(self) -> Iterator[None]:
        """Keep the cell for one episode. A stop ends all the rest of it."""
        self._call("reserve")
        try:
            yield
        finally:
            if self.close.alive:
                self._call("release")

    def picture(self) -> np.ndarray:
        return self._call("picture")

    def cloud(self) -> Cloud:
        return self._call("cloud")

    def refresh(self) -> np.ndarray:
        self.tool = self._call("refresh")
        return self.tool

    def push(self, action: int) -> np.ndarray:
        self.tool = self._call("push", action)
        return self.tool

    def home(self, position: tuple[float, float] | None = None) -> np.ndarray:
        self.tool = self._call("home", position)
        return self.tool

    def set_scene(self, scenes: np.ndarray | None = None) -> None:
        self._call("set_scene", scenes)

    def ground_truth(self) -> GroundTruth:
        return self._call("ground_truth")

    def table_origin(self) -> tuple[float, float, float]:
        """The table frame's origin in a real robot's base, at its measured height."""
        return self._call("table_origin")

    def calibration_file(self) -> Path:
        """Where a real cell's Kinect calibration is kept."""
        return self._call("calibration_file")

    def lay_out(self, loaded: bool = False) -> None:
        """In a rehearsal that was started here: lay out a new scene or, if ``loaded``, put the cube in the fork."""
        self._call("lay_out", loaded)

    def _call(self, method: str, *arguments: Any) -> Any:
        if not self.close.alive:
            raise CellError(f"the cell {self.name} has been closed")
        try:
            self._pipe.send((method, arguments))
            answer = self._pipe.recv()
        except (EOFError, OSError):
            self.close()
            raise CellError(f"the process that speaks to the cell {self.name} has ended") from None
        except KeyboardInterrupt:
            self.close()
            raise
        if isinstance(answer, Exception):
            raise answer
        return answer


def _hang_up(pipe: Connection, host: subprocess.Popen) -> None:
    """The host halts the arm, and ends what it started, when its pipe closes."""
    with contextlib.suppress(OSError):
        pipe.send(None)  # A forked worker may hold the pipe open.
    pipe.close()
    try:
        host.wait(_CLOSING_SECONDS)
    except subprocess.TimeoutExpired:
        host.kill()
        host.wait()
