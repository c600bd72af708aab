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
from baxter_push.research.bench.timing import MILLISECONDS, Row, seconds_for
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.ros.baxter.fake import FakeBaxter
from baxter_push.ros.cell_client import CellClient
from baxter_push.ros.gazebo.server import gazebo_ros_plugin
from baxter_push.ros.planners import moveit_installed
from baxter_push.ros.private_cell import private_cell
from baxter_push.ros.rehearsing import rehearsal
from baxter_push.task.geometry import LEFT, RIGHT

_HALTS = 10
_UNDER_WAY = 0.05  # Seconds into a push.
_MIDDLE = (0.0, 0.35)
_PUSH_SECONDS = 0.1  # Of Gazebo's clock.
_SIMULATED_BUDGET = 5  # Seconds of timing.
_ROBOT_BUDGET = 20
_ENABLING_SECONDS = 0.3
_POLL_SECONDS = 0.001


def _pusher(cell: CellClient, then: Callable[[np.ndarray], Any] = lambda _: None) -> Callable[[], None]:
    """To and fro in the middle of the table, where most of the arm is in the picture."""
    actions = itertools.cycle([LEFT, LEFT, RIGHT, RIGHT])
    cell.home(_MIDDLE)

    def push() -> None:
        cell.push(next(actions))
        then(cell.picture())

    return push


def _timed_unpause(cell: CellClient) -> float:
    """The usual way to step through gazebo_ros: unpause for as long as a push takes, pause, and take a picture."""
    unpause = rospy.ServiceProxy("/gazebo/unpause_physics", Empty, persistent=True)
    pause = rospy.ServiceProxy("/gazebo/pause_physics", Empty, persistent=True)

    def step() -> None:
        unpause()
        time.sleep(_PUSH_SECONDS)
        pause()
        cell.refresh()
        cell.picture()

    return 1 / seconds_for(step)


def simulated(config: Config) -> Iterator[Row]:
    """Pushes with pictures in each simulated cell of ``config``, and with MoveIt if it is installed."""
    cells = [("builtin", "ik"), ("gazebo", "ik")]
    if moveit_installed():
        cells.append(("gazebo", "moveit"))
    for kind, planner in cells:
        with private_cell(kind, config.overlaid({"cell": {"planner": planner}})) as cell:
            rate = 1 / seconds_for(_pusher(cell), _SIMULATED_BUDGET)
            row = Row(f"pushes with pictures, {kind}, {planner}", rate, "/s")
            if kind == "gazebo" and gazebo_ros_plugin():
                row = row._replace(peer=f"gazebo_ros, {_PUSH_SECONDS} s unpaused", theirs=_timed_unpause(cell))
            yield row


def fake_robot(config: Config) -> Iterator[Row]:
    """A whole step on the fake robot of ``config``, and how soon a stop takes effect."""
    policy = Policy.load().for_camera(config.robot.camera_field_of_view)
    planners = ["ik", "moveit"] if moveit_installed() else ["ik"]
    for planner in planners:
        with rehearsal(config.overlaid({"cell": {"planner": planner}})) as (fake, cell):
            seconds = seconds_for(_pusher(cell, policy.decide), _ROBOT_BUDGET)
            yield Row(f"a whole step on the fake robot, {planner}", seconds, "s")
            if planner == "ik":
                yield from _halts(cell, fake)


def _halts(cell: CellClient, fake: FakeBaxter) -> Iterator[Row]:
    causes: dict[str, Callable[[], Any]] = {
        "a stop call": lambda: cell.halt(MotionError(Fault.STOPPED, "")),
        "the e-stop": fake.robot.stop,
    }
    for name, cause in causes.items():
        worst = max(_halting_time(cell, fake, cause, trial) for trial in range(_HALTS))
        yield Row(f"from {name} to the last new command, worst of {_HALTS}", MILLISECONDS * worst, "ms")


def _halting_time(cell: CellClient, fake: FakeBaxter, cause: Callable[[], Any], trial: int) -> float:
    def push() -> None:
        with contextlib.suppress(MotionError):
            cell.push(RIGHT if trial % 2 else LEFT)

    fake.robot.reset()
    fake.robot.set_enabled(True)
    time.sleep(_ENABLING_SECONDS)
    with cell.reserved():
        cell.home()
        pushing = threading.Thread(target=push)
        started = time.monotonic()
        pushing.start()
        while fake.last_change < started + _UNDER_WAY and pushing.is_alive():
            time.sleep(_POLL_SECONDS)
        moment = time.monotonic()
        cause()
        pushing.join()
    return max(0.0, fake.last_change - moment)
