"""Benchmarks of a push through ROS, in each cell."""

from __future__ import annotations

import contextlib
import itertools
import threading
import time
from typing import Any, Callable, Iterator

import numpy as np
import rospy
from std_srvs.srv import Empty

from baxter_push.config import Config
from baxter_push.evaluation.bench.timing import Row, seconds_for
from baxter_push.motion.faults import Fault, MotionError
from baxter_push.policy.policy import Policy
from baxter_push.ros import processes
from baxter_push.ros.cell_client import CellClient
from baxter_push.ros.fake_baxter import FakeBaxter, Troubles
from baxter_push.ros.gazebo.server import gazebo_ros_plugin
from baxter_push.ros.planners import moveit_installed
from baxter_push.ros.scoring import private_cell, private_master

_HALTS = 10


def _pusher(cell: CellClient, then: Callable[[np.ndarray], Any] = lambda _: None) -> Callable[[], None]:
    """To and fro in the middle of the table, where most of the arm is in the picture."""
    actions = itertools.cycle([0, 0, 4, 4])
    cell.home((0.0, 0.35))

    def push() -> None:
        cell.push(next(actions))
        then(cell.picture())

    return push


def _timed_unpause(cell: CellClient) -> float:
    """The usual way to step through gazebo_ros: unpause for as long as a push takes, pause, and take a picture."""
    unpause, pause = (
        rospy.ServiceProxy(f"/gazebo/{name}_physics", Empty, persistent=True) for name in ("unpause", "pause")
    )

    def step() -> None:
        unpause()
        time.sleep(0.1)
        pause()
        cell.refresh()
        cell.picture()

    return 1 / seconds_for(step)


def simulated(config: Config) -> Iterator[Row]:
    for kind, planner in [("builtin", "ik"), ("gazebo", "ik"), *[("gazebo", "moveit")] * moveit_installed()]:
        with private_cell(kind, config.overlaid({"cell": {"planner": planner}})) as cell:
            rate = 1 / seconds_for(_pusher(cell), 5)
            peer = _timed_unpause(cell) if kind == "gazebo" and gazebo_ros_plugin() else None
            yield Row(
                f"pushes with pictures, {kind}, {planner}", rate, "/s", "gazebo_ros, 0.1 s unpaused" * bool(peer), peer
            )


def fake_robot(config: Config) -> Iterator[Row]:
    if not processes.importable("baxter_interface"):
        yield Row("the fake robot", np.nan, "s", "Baxter's SDK is not installed")
        return
    private_master()
    policy = Policy.load()
    for planner in ["ik", *["moveit"] * moveit_installed()]:
        with contextlib.closing(FakeBaxter(config)) as fake, private_cell(
            "baxter", config.overlaid({"cell": {"planner": planner}})
        ) as cell:
            cell.picture()
            yield Row(f"a whole step on the fake robot, {planner}", seconds_for(_pusher(cell, policy.decide), 8), "s")
            if planner == "ik":
                causes = {
                    "a stop call": lambda: cell.halt(MotionError(Fault.STOPPED, "")),
                    "the e-stop": lambda: setattr(fake.troubles, "estop", True),
                }
                for name, cause in causes.items():
                    worst = max(_halting_time(cell, fake, cause, trial) for trial in range(_HALTS))
                    yield Row(f"from {name} to the last command, worst of {_HALTS}", 1000 * worst, "ms")


def _halting_time(cell: CellClient, fake: FakeBaxter, cause: Callable[[], None], trial: int) -> float:
    def push() -> None:
        with contextlib.suppress(MotionError):
            cell.push(4 * (trial % 2))

    fake.troubles, pushing = Troubles(), threading.Thread(target=push)
    cell.resume()
    time.sleep(0.3)
    cell.home()
    count = len(fake.commands)
    pushing.start()
    while len(fake.commands) < count + 2 and pushing.is_alive():
        time.sleep(0.001)
    moment = time.monotonic()
    cause()
    pushing.join()
    time.sleep(0.1)
    return max(0.0, fake.commands[-1][0] - moment)
