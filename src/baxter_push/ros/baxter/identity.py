"""Which robot is at the master: its description, whether it is the fake, and where its measurements are kept."""

from __future__ import annotations

import time
from pathlib import Path
from typing import NamedTuple

import rosgraph
import rospkg
import rospy

from baxter_push.errors import CellError
from baxter_push.robot.model import loadable

FAKE_PARAMETER = "/fake_baxter_identity"  # Not under the node's name, which each launch clears.
JOINT_STATES = "/robot/joint_states"
KINECT_FILE = "kinect.yaml"
TABLE_FILE = "table.yaml"
_FAKE_START_SECONDS = 180.0  # It may have to compile its kernels.
_POLL_SECONDS = 0.1


class Fake(NamedTuple):
    """What the fake robot says of itself."""

    node: str
    seed: int
    cell: str  # In whose namespace its camera publishes.


def robot_nodes() -> set[str]:
    """The nodes that publish a robot's joint states."""
    publishers, _, _ = rosgraph.Master("/baxter_push").getSystemState()
    return set(dict(publishers).get(JOINT_STATES, ()))


def fake_robot() -> Fake | None:
    """The fake, if it is the only robot here. A parameter left behind cannot pass a real robot off as one."""
    said = rospy.get_param(FAKE_PARAMETER, None)
    if said and robot_nodes() == {said["node"]}:
        return Fake(**said)
    return None


def wait_for_fake() -> None:
    """Return once the fake robot is up. Raises CellError, and never lets a rehearsal go on with another robot."""
    deadline = time.monotonic() + _FAKE_START_SECONDS
    while not fake_robot():
        if time.monotonic() > deadline or rospy.is_shutdown():
            raise CellError("the fake robot did not start")
        time.sleep(_POLL_SECONDS)


def records_folder(fake: Fake | None = None) -> Path:
    """Where the real robot's calibration and table are kept or, apart from those, a ``fake`` robot's."""
    folder = Path(rospkg.get_ros_home(), "baxter_push")
    return folder if fake is None else folder / f"rehearsal-{fake.seed}"


def robot_description() -> str:
    """The robot's own URDF, fit to load."""
    if not rospy.has_param("/robot_description"):
        raise CellError("the master has no /robot_description; ROS_MASTER_URI must point at the robot")
    packages = rospkg.RosPack()
    known = set(packages.list())

    def find_package(name: str) -> Path | None:
        return Path(packages.get_path(name)) if name in known else None

    return loadable(str(rospy.get_param("/robot_description")), find_package)
