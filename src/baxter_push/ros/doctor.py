"""What ``baxter-push doctor`` checks, of an installation and of a robot. No real arm is moved."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Callable, Iterator

from baxter_push.config import Config
from baxter_push.errors import CellError
from baxter_push.policy.policy import Policy
from baxter_push.ros.baxter.checks import RobotChecks, join_master
from baxter_push.ros.baxter.identity import fake_robot
from baxter_push.ros.gazebo.server import gazebo_prefix, gazebo_ros_plugin
from baxter_push.ros.internals import node_started
from baxter_push.ros.planners import moveit_installed
from baxter_push.ros.private_cell import private_cell
from baxter_push.task.geometry import FORWARD

Check = Callable[[], str]  # It says what it found, or raises an error that says how to mend it.


def installation(config: Config) -> Iterator[tuple[str, Check]]:
    """The checks of what is installed, each with its name. The last starts Gazebo under ``config``."""
    yield "ROS", lambda: f"the workspace is built; MoveIt is {_in_words(moveit_installed())}"
    yield "Gazebo", lambda: f"in {gazebo_prefix()}; gazebo_ros is {_in_words(bool(gazebo_ros_plugin()))}"
    yield "rendering", partial(_rendering, config)


def robot(config: Config, camera: str | None, kinect: str, calibration: Path | None) -> Iterator[tuple[str, Check]]:
    """The checks of the robot at the master, real or fake, each with its name.

    Make each before asking for the next: which ones follow depends on whether the first finds a master.

    Args:
        config: The settings.
        camera: Its camera's topic; the cell's, if not given.
        kinect: Its Kinect's.
        calibration: The Kinect's; where ``calibrate.launch`` keeps it, if not given.
    """
    yield "master", join_master
    connected = node_started()
    checks = RobotChecks(config, fake_robot() if connected else None)
    if connected:
        yield "names", checks.names
        yield "clock", checks.clock
        yield "model", checks.model
        yield "robot", checks.state
        yield "camera", partial(checks.camera, camera)
        yield "Kinect", partial(checks.kinect, kinect)
    yield "table", checks.table
    yield "calibration", partial(checks.calibration, calibration)


def _in_words(installed: bool) -> str:
    return "installed" if installed else "not installed"


def _rendering(config: Config) -> str:
    with private_cell("gazebo", config.overlaid({"cell": {"lab": "plain"}})) as cell:
        cell.push(FORWARD)
        if not Policy.load().decide(cell.picture()).visible:
            raise CellError("Gazebo's picture shows no scene; install libgl1-mesa-dri, or unset DISPLAY to use Xvfb")
        return f"a push with {cell.facts['planner']} gave a picture that the shipped policy can read"
