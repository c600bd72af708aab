"""Checking a path against the rest of the robot, the table and the sensors' stands, whichever planner made it."""

from __future__ import annotations

import itertools
from typing import Sequence
from xml.etree import ElementTree

import numpy as np
import pinocchio as pin

from baxter_push.robot.boxes import TABLE_THICKNESS, table_box
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.robot.kinematics import TABLE_R_HAND, Arm, parent_joint
from baxter_push.robot.planning import largest_turns
from baxter_push.robot.settings import Stand
from baxter_push.task.geometry import Geometry

MARGIN = 0.015  # Metres. No two things may come nearer, which leaves room for a real arm's error on the way.
_SPACING = 0.012  # Radians between checked poses: about a centimetre at arm's length.
_TABLE_BORDER = 0.2  # Metres of table round the work-surface.
_ABOVE_SENSOR = 0.05  # Metres by which a stand's column passes its sensor.
_FIRST_CHECKED_JOINT = 2  # The shoulder's two links turn in place.
_NEIGHBOURS = 3  # The arm's own links cannot meet unless more joints than this lie between them.
_SLACK = 0.001  # Metres. A pair that closes by less has come no nearer.
_TABLE = "the table"
_FORK = "the fork's"


class Collisions:
    """The arm's and the fork's shapes against everything else. The fork's height above the table is Safety's.

    Args:
        arm: Its ``others`` are read at every check, so the rest of the robot is where it was last measured.
        geometry: Gives the fork and the work-surface.
        stands: The sensors round the table.
    """

    def __init__(self, arm: Arm, geometry: Geometry, stands: Sequence[Stand]) -> None:
        self._arm = arm
        urdf = _furnished(arm, geometry, stands)
        self._model = pin.buildModelFromXML(urdf)
        self._shapes = pin.buildGeomFromUrdfString(self._model, urdf, pin.GeometryType.COLLISION)
        self._names = [self._model.frames[shape.parentFrame].name for shape in self._shapes.geometryObjects]
        driven = {self._model.getJointId(name): place for place, name in enumerate(arm.names)}
        places = [driven.get(parent_joint(shape)) for shape in self._shapes.geometryObjects]
        for one, other in itertools.permutations(range(len(places)), 2):
            fork_and_table = self._names[one].startswith(_FORK) and self._names[other] == _TABLE
            if _can_meet(places[one], places[other]) and not fork_and_table:
                self._shapes.addCollisionPair(pin.CollisionPair(one, other))
        self._data = self._model.createData()
        self._shape_data = pin.GeometryData(self._shapes)
        for request in self._shape_data.collisionRequests:
            request.security_margin = MARGIN

    def check(self, path: np.ndarray) -> None:
        """Check that a path brings no two things within the margin.

        Things that are already that near at its start may stay so, as long as they come no nearer.

        Args:
            path: Joints, in radians, shape (k, 7).

        Raises:
            MotionError: Naming two things that would collide.
        """
        at_start: dict[int, float] | None = None
        for joints in _spaced_poses(path):
            for pair, gap in self._near(joints).items():
                if at_start is None:
                    at_start = self._near(path[0])
                if pair not in at_start or gap < at_start[pair] - _SLACK:
                    shapes = self._shapes.collisionPairs[pair]
                    raise MotionError(
                        Fault.NO_PLAN,
                        f"{self._names[shapes.first]} would collide with {self._names[shapes.second]}; "
                        "move one of them clear by hand",
                    )

    def _near(self, joints: np.ndarray) -> dict[int, float]:
        """The distance of each pair that is within the margin."""
        angles = self._arm.configuration(joints)
        if not pin.computeCollisions(self._model, self._data, self._shapes, self._shape_data, angles, False):
            return {}
        pairs = [pair for pair, result in enumerate(self._shape_data.collisionResults) if result.isCollision()]
        return {pair: pin.computeDistance(self._shapes, self._shape_data, pair).min_distance for pair in pairs}


def _spaced_poses(path: np.ndarray) -> np.ndarray:
    """A pose of ``path`` each time that the joints have turned by the spacing, and its last."""
    spacings_passed = np.cumsum(largest_turns(path)) // _SPACING
    passing_steps = np.flatnonzero(np.diff(spacings_passed, prepend=0))
    return path[np.union1d(passing_steps + 1, [len(path) - 1])]


def _can_meet(ours: int | None, theirs: int | None) -> bool:
    """Each is a shape's place along the driven arm, or None if it is not on that arm."""
    if ours is None or ours < _FIRST_CHECKED_JOINT:
        return False
    return theirs is None or ours - theirs > _NEIGHBOURS


def _furnished(arm: Arm, geometry: Geometry, stands: Sequence[Stand]) -> str:
    """The robot's URDF with a link for each part of the fork, for the table and for each stand."""
    robot = ElementTree.fromstring(arm.urdf)
    origin = np.array(arm.robot.table_origin)
    for name, box in geometry.tool_parts.items():
        centre = arm.hand_to_tool + TABLE_R_HAND.T @ box.centre
        _add_box(robot, f"{_FORK} {name.replace('_', ' ')}", arm.hand_link, centre, box.size)
    table = table_box(geometry, _TABLE_BORDER, (-TABLE_THICKNESS, arm.robot.table_uncertainty))
    _add_box(robot, _TABLE, "base", origin + table.centre, table.size)
    for number, stand in enumerate(stands, 1):
        x, y, z = stand.sensor
        height = z + _ABOVE_SENSOR
        name = f"stand {number} of robot.stands, at ({x:g}, {y:g})"
        _add_box(robot, name, "base", origin + (x, y, height / 2), (*stand.size, abs(height)))
    return ElementTree.tostring(robot, encoding="unicode")


def _add_box(robot: ElementTree.Element, name: str, parent: str, centre: np.ndarray, size: Sequence[float]) -> None:
    link = ElementTree.SubElement(robot, "link", name=name)
    collision = ElementTree.SubElement(link, "collision")
    geometry = ElementTree.SubElement(collision, "geometry")
    ElementTree.SubElement(geometry, "box", size=" ".join(map(str, size)))
    joint = ElementTree.SubElement(robot, "joint", name=f"{name} joint", type="fixed")
    ElementTree.SubElement(joint, "parent", link=parent)
    ElementTree.SubElement(joint, "child", link=name)
    ElementTree.SubElement(joint, "origin", xyz=" ".join(map(str, centre)))
