"""Baxter's URDF, from the example-robot-data package."""

from __future__ import annotations

import importlib.metadata
from pathlib import Path
from xml.etree import ElementTree

from baxter_push.errors import CellError

_URDF = "example-robot-data/robots/baxter_description/urdf/baxter.urdf"
_LEFT_GRIPPER = ("left_gripper", "l_gripper")
# The joints that never move here. The right arm is tucked, out of the way.
RESTING_JOINTS = {
    "right_s0": 1.0,
    "right_s1": -2.07,
    "right_e0": -3.0,
    "right_e1": 2.55,
    "right_w1": 0.01,
}


def baxter_urdf() -> str:
    """With absolute mesh paths, and without the left gripper, whose place the fork takes."""
    try:
        files = importlib.metadata.files("example-robot-data") or []
    except importlib.metadata.PackageNotFoundError:
        raise CellError("Baxter's model is missing: install baxter_push with its [robot] extra") from None
    path = Path(str(next(file for file in files if str(file).endswith(_URDF)).locate())).resolve()
    robot = ElementTree.fromstring(path.read_text().replace("package://", f"file://{path.parents[4]}/"))
    for element in list(robot):
        child = element.find("child")
        name = (element if child is None else child).get("name" if child is None else "link", "")
        if element.tag not in ("link", "joint") or name.startswith(_LEFT_GRIPPER):
            robot.remove(element)
    return ElementTree.tostring(robot, encoding="unicode")
