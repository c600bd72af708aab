"""The node behind an ``envs.remote_cell.RemoteCell``. It does what comes down a pipe, until the pipe closes."""

from __future__ import annotations

import contextlib
import os
import queue
import sys
import threading
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from baxter_push.config import Config
from baxter_push.errors import BaxterPushError, CellError, explained
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.settings import parse_yaml


class CellHost:
    """Answers a RemoteCell's calls. Those that it does not define go to the cell's client."""

    def __init__(self) -> None:
        self._opened = contextlib.ExitStack()
        self._reservation: contextlib.ExitStack | None = None
        self._cell: Any = None
        self._fake: Any = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cell, name)

    def open(self, name: str, settings: str) -> dict[str, Any]:
        """Start or join the cell ``name`` with these ``settings``, as YAML, and return what it says of itself."""
        with explained(CellError):  # Without ROS, the imports fail.
            from baxter_push.ros.private_cell import private_cell
            from baxter_push.ros.rehearsing import rehearsal

        self._config = Config.parse(parse_yaml(settings, "settings"), "settings")
        if name == "gazebo":
            self._cell = self._opened.enter_context(private_cell(name, self._config))
        elif name == "rehearsal":
            self._fake, self._cell = self._opened.enter_context(rehearsal(self._config))
        else:
            self._cell = _join(name if name.startswith("/") else f"/baxter_push/{name}", self._config)
        return dict(self._cell.facts)

    def reserve(self) -> None:
        """Keep the cell until ``release``."""
        reservation = contextlib.ExitStack()
        reservation.enter_context(self._cell.reserved())
        self._reservation = reservation
        self._cell.prepare_rehearsal(lambda _: None)

    def release(self) -> None:
        """Let others use the cell."""
        reservation = self._reservation
        self._reservation = None
        if reservation:
            reservation.close()

    def ground_truth(self) -> Any:
        """A simulator's, or that of a fake robot that was started here."""
        if self._fake is None:
            return self._cell.ground_truth()
        with self._fake.lock:
            return self._fake.robot.table.ground_truth()

    def table_origin(self) -> tuple[float, ...]:
        """As measured, if it has been."""
        return tuple(self._cell.table.get("origin", self._config.robot.table_origin))

    def calibration_file(self) -> Path:
        """Where a real cell's Kinect calibration is kept."""
        from baxter_push.ros.baxter.identity import KINECT_FILE, records_folder

        return Path(self._cell.facts.get("records", records_folder()), KINECT_FILE)

    def lay_out(self, loaded: bool) -> None:
        """Be the fake robot's operator."""
        self._fake.lay_out(loaded)

    def halt(self) -> None:
        """From any thread: stop the arm, if this caller has it."""
        if self._reservation:
            self._cell.halt(MotionError(Fault.CLIENT_LOST, "the caller has gone"))

    def close(self) -> None:
        """Let go of the cell, and end whatever was started."""
        self.release()
        self._opened.close()


def _join(namespace: str, config: Config) -> Any:
    import rospy

    from baxter_push.ros.cell_client import CellClient
    from baxter_push.ros.node import master_answers

    how = f"start it first, with: roslaunch baxter_push cell.launch cell:={namespace.rpartition('/')[2]}"
    if not master_answers():
        raise CellError(f"no ROS master answers at {os.environ.get('ROS_MASTER_URI')}, so there is no cell; {how}")
    rospy.init_node("baxter_push", argv=[], anonymous=True, disable_signals=True)
    if not rospy.has_param(namespace):
        raise CellError(f"there is no cell in {namespace}; {how}")
    return CellClient(namespace, config.task)


def serve(pipe: Connection) -> None:
    """Answer each call from ``pipe``. A thread listens meanwhile, so that a hang-up halts the arm in mid-move."""
    host = CellHost()
    calls: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        with contextlib.suppress(EOFError, OSError):
            for call in iter(pipe.recv, None):
                calls.put(call)
        host.halt()
        calls.put(None)

    threading.Thread(target=listen, daemon=True).start()
    with contextlib.closing(host), contextlib.suppress(BrokenPipeError):
        for method, arguments in iter(calls.get, None):
            try:
                answer = getattr(host, method)(*arguments)
            except BaxterPushError as error:
                answer = error
            pipe.send(answer)


if __name__ == "__main__":
    descriptor = int(sys.argv[1])
    os.set_inheritable(descriptor, False)
    serve(Connection(descriptor))
