"""Baxter's URDF: the copy in the example-robot-data package, and making any copy fit to load."""

from __future__ import annotations

import importlib.metadata
from functools import lru_cache
from pathlib import Path
from typing import Callable
from xml.etree import ElementTree

from baxter_push.errors import CellError

BAXTER_PACKAGE = "baxter_description"
_URDF = f"example-robot-data/robots/{BAXTER_PACKAGE}/urdf/baxter.urdf"
_LEFT_GRIPPER = ("left_gripper", "l_gripper")
# Where a simulator holds the joints that it does not drive, in radians. The right arm is tucked, out of the way.
RESTING_JOINTS = {
    "right_s0": 1.0,
    "right_s1": -2.07,
    "right_e0": -3.0,
    "right_e1": 2.55,
    "right_w1": 0.01,
}


@lru_cache(maxsize=None)
def baxter_folder() -> Path:
    """The example-robot-data package's copy of Rethink's ``baxter_description``."""
    try:
        files = importlib.metadata.files("example-robot-data") or []
    except importlib.metadata.PackageNotFoundError:
        raise CellError("Baxter's model is missing: install baxter_push with its [robot] extra") from None
    urdf = next(file for file in files if str(file).endswith(_URDF))
    return Path(str(urdf.locate())).resolve().parents[1]


def baxter_urdf() -> str:
    """Baxter's description, with absolute mesh paths and without the left gripper, whose place the fork takes."""
    folder = baxter_folder()
    text = (folder / "urdf" / "baxter.urdf").read_text()
    packages = folder.parents[2]  # The folder that holds example-robot-data.
    robot = ElementTree.fromstring(text.replace("package://", f"file://{packages}/"))
    for element in list(robot):
        child = element.find("child")
        link = element.get("name", "") if child is None else child.get("link", "")
        if element.tag not in ("link", "joint") or link.startswith(_LEFT_GRIPPER):
            robot.remove(element)
    return ElementTree.tostring(robot, encoding="unicode")


def loadable(urdf: str, find_package: Callable[[str], Path | None] = lambda _: None) -> str:
    """A robot's own URDF, changed so that Pinocchio loads it and MoveIt finds every mesh that it collides with.

    Args:
        urdf: The text of ``/robot_description``.
        find_package: Gives a ROS package's folder, or None. Baxter's own meshes are found without it.

    Raises:
        CellError: If it is not XML, or a collision mesh cannot be found.
    """
    try:
        robot = ElementTree.fromstring(urdf)
    except ElementTree.ParseError as error:
        raise CellError(f"the robot's description is not a URDF: {error}") from None
    _rename_fixed_joints(robot)
    _resolve_meshes(robot, find_package)
    return ElementTree.tostring(robot, encoding="unicode")


def _rename_fixed_joints(robot: ElementTree.Element) -> None:
    """Pinocchio cannot tell a fixed joint from a link of the same name."""
    links = {link.get("name") for link in robot.findall("link")}
    for joint in robot.findall("joint"):
        if joint.get("type") == "fixed" and joint.get("name") in links:
            joint.set("name", f"{joint.get('name')}_joint")


def _resolve_meshes(robot: ElementTree.Element, find_package: Callable[[str], Path | None]) -> None:
    """Give each mesh its absolute path. Only a mesh for drawing may be missing."""
    for mesh in robot.iterfind("link/*/geometry/mesh"):
        path = _mesh_path(mesh.get("filename", ""), find_package)
        if path is not None:
            mesh.set("filename", f"file://{path}")
    for mesh in robot.iterfind("link/collision/geometry/mesh"):
        address = mesh.get("filename", "")
        if _mesh_path(address, find_package) is None:
            raise CellError(f"collisions cannot be checked without {address}; source a workspace that has it")


def _mesh_path(address: str, find_package: Callable[[str], Path | None]) -> Path | None:
    scheme, _, rest = address.partition("://")
    if scheme == "package":
        package, _, inside = rest.partition("/")
        folders = [find_package(package)]
        if package == BAXTER_PACKAGE:
            folders.append(baxter_folder())
        paths = [folder / inside for folder in folders if folder is not None]
    else:
        paths = [Path(rest or address)]
    return next((path for path in paths if path.is_file()), None)
