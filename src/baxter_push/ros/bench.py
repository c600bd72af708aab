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
from baxter_push.policy.policy import Policy
from baxter_push.research.bench.timing import Row, seconds_for
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.ros.baxter.fake import FakeBaxter
from baxter_push.ros.cell_client import CellClient
from baxter_push.ros.gazebo.server import gazebo_ros_plugin
from baxter_push.ros.planners import moveit_installed
from baxter_push.ros.rehearsing import rehearsal
from baxter_push.ros.scoring import private_cell
from baxter_push.task.geometry import LEFT, RIGHT

_HALTS = 10
_UNDER_WAY = 0.05  # Seconds into a push.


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
    policy = Policy.load().for_camera(config.robot.camera_field_of_view)
    for planner in ["ik", "moveit"] if moveit_installed() else ["ik"]:
        with rehearsal(config.overlaid({"cell": {"planner": planner}})) as (fake, cell):
            yield Row(f"a whole step on the fake robot, {planner}", seconds_for(_pusher(cell, policy.decide), 20), "s")
            if planner == "ik":
                causes: dict[str, Callable[[], Any]] = {
                    "a stop call": lambda: cell.halt(MotionError(Fault.STOPPED, "")),
                    "the e-stop": fake.robot.stop,
                }
                for name, cause in causes.items():
                    worst = max(_halting_time(cell, fake, cause, trial) for trial in range(_HALTS))
                    yield Row(f"from {name} to the last new command, worst of {_HALTS}", 1000 * worst, "ms")


def _halting_time(cell: CellClient, fake: FakeBaxter, cause: Callable[[], Any], trial: int) -> float:
    def push() -> None:
        with contextlib.suppress(MotionError):
            cell.push(RIGHT if trial % 2 else LEFT)

    fake.robot.reset()
    fake.robot.set_enabled(True)
    time.sleep(0.3)
    with cell.reserved():
        cell.home()
        pushing = threading.Thread(target=push)
        started = time.monotonic()
        pushing.start()
        while fake.last_change < started + _UNDER_WAY and pushing.is_alive():
            time.sleep(0.001)
        moment = time.monotonic()
        cause()
        pushing.join()
    return max(0.0, fake.last_change - moment)
