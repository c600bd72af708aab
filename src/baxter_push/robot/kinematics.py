"""The arm's kinematics, from its URDF, with Pinocchio.

A tool position is (x, y, z) in the table frame, where z is how far the tool is lifted above its working height.
"""

from __future__ import annotations

import itertools
import threading

import numpy as np
import pinocchio as pin

from baxter_push.errors import InputError
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.robot.model import RESTING_JOINTS, loadable
from baxter_push.robot.settings import Robot
from baxter_push.robot.table_top import Plane
from baxter_push.task.geometry import Geometry

# The hand points down, with its y axis along the table's.
TABLE_R_HAND = np.diag([-1.0, 1.0, -1.0])
_ITERATIONS = 40
_CONVERGED = 1e-7
_LONGEST_STEP = 0.3


class Arm:
    """The driven arm with the fork on its hand, as part of a whole robot.

    Attributes:
        others: The angle of every joint that is not driven. On a robot, they are set as they are measured.
        table: The table top, from which every height is taken.
    """

    def __init__(self, urdf: str, geometry: Geometry, robot: Robot) -> None:
        self.urdf = loadable(urdf)
        self.names = list(robot.joints)
        self.robot = robot
        self.table = Plane()
        self.whole = whole = pin.buildModelFromXML(self.urdf)
        missing = [name for name in self.names if not whole.existJointName(name)]
        hands = [name for name in robot.hand_links if whole.existBodyName(name)]
        if missing or not hands:
            raise InputError(f"the robot's model has no {' or '.join(missing or robot.hand_links)}")
        self.hand_link = hands[0]
        self._slots = {name: whole.joints[whole.getJointId(name)].idx_q for name in list(whole.names)[1:]}
        self.others = {name: RESTING_JOINTS.get(name, 0.0) for name in self._slots if name not in self.names}
        self.resting = self.configuration(np.zeros(len(self.names)))
        self.locked = [whole.getJointId(name) for name in self.others]
        self.model = pin.buildReducedModel(whole, self.locked, self.resting)
        if list(self.model.names)[1:] != self.names:
            raise InputError(f"robot.joints must run from the shoulder outwards: {list(self.model.names)[1:]}")
        self.lower = self.model.lowerPositionLimit.copy()
        self.upper = self.model.upperPositionLimit.copy()
        self.hand_to_tool = TABLE_R_HAND.T @ -geometry.hand_offset
        self._hand = self.model.getFrameId(self.hand_link, pin.FrameType.BODY)
        self._threads = threading.local()
        self._free = np.array([name != robot.held_joint for name in self.names])
        self._origin = np.array(robot.table_origin)
        signs = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
        corners = np.vstack([box.centre + signs * box.size for box in geometry.tool_parts.values()])
        self._fork_corners = corners @ TABLE_R_HAND  # In the hand's axes.

    @property
    def _data(self) -> pin.Data:
        """Pinocchio's working space, one for each thread."""
        if not hasattr(self._threads, "data"):
            self._threads.data = self.model.createData()
        return self._threads.data

    @property
    def table_origin(self) -> tuple[float, float, float]:
        """The table frame's origin in the robot's base, at the table's measured height."""
        x, y, z = self.robot.table_origin
        return x, y, float(z + self.table.height)

    def configuration(self, joints: np.ndarray) -> np.ndarray:
        """The whole robot's angles, in Pinocchio's order, with the driven arm at ``joints``."""
        angles = pin.neutral(self.whole)
        for name, angle in (*self.others.items(), *zip(self.names, joints)):
            angles[self._slots[name]] = angle
        return angles

    def pose(self, joints: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The tool's position, and the hand's rotation ``table_R_hand``."""
        pin.forwardKinematics(self.model, self._data, joints)
        base_T_hand = pin.updateFramePlacement(self.model, self._data, self._hand)
        rotation = base_T_hand.rotation.copy()
        tool = base_T_hand.translation - self._origin + rotation @ self.hand_to_tool
        tool[2] -= self.table.at(tool)
        return tool, rotation

    def tool(self, joints: np.ndarray) -> np.ndarray:
        """The tool's position."""
        return self.pose(joints)[0]

    def clearance(self, joints: np.ndarray) -> float:
        """The height of the tool's lowest corner above the table."""
        tool, table_R_hand = self.pose(joints)
        return float(tool[2] + (self._fork_corners @ table_R_hand[2]).min())

    def tool_jacobian(self, joints: np.ndarray) -> np.ndarray:
        """The tool's velocity for a unit speed of each joint, shape (3, 7)."""
        jacobian = pin.computeFrameJacobian(self.model, self._data, joints, self._hand, pin.LOCAL_WORLD_ALIGNED)
        lever = pin.updateFramePlacement(self.model, self._data, self._hand).rotation @ self.hand_to_tool
        return jacobian[:3] - pin.skew(lever) @ jacobian[3:]

    def torques(self, joints: np.ndarray, acceleration: np.ndarray | None = None) -> np.ndarray:
        """What the joints must give, in N m, to hold the arm up and to give it ``acceleration`` from rest."""
        still = np.zeros(len(joints))
        return pin.rnea(self.model, self._data, joints, still, still if acceleration is None else acceleration).copy()

    def hand_in_base(self, tool: np.ndarray, table_R_hand: np.ndarray) -> np.ndarray:
        """Where the hand is, in the robot's base, when the tool has this position and rotation."""
        hand = tool + self._origin - table_R_hand @ self.hand_to_tool
        hand[2] += self.table.at(tool)
        return hand

    def solve(self, tool: np.ndarray, table_R_hand: np.ndarray, start: np.ndarray) -> np.ndarray:
        """The joints nearest ``start`` that put the tool there, by Newton's method. The held joint does not move."""
        joints = start.copy()
        wanted = self.hand_in_base(tool, table_R_hand)
        for _ in range(_ITERATIONS):
            jacobian = pin.computeFrameJacobian(self.model, self._data, joints, self._hand, pin.LOCAL_WORLD_ALIGNED)
            now = pin.updateFramePlacement(self.model, self._data, self._hand)
            error = np.concatenate([wanted - now.translation, pin.log3(table_R_hand @ now.rotation.T)])
            if error @ error < _CONVERGED**2:
                return joints
            free = jacobian[:, self._free]
            step = free.T @ np.linalg.solve(free @ free.T + 1e-9 * np.eye(6), error)
            joints[self._free] += step * min(1.0, _LONGEST_STEP / np.abs(step).max())
        raise MotionError(Fault.NO_PLAN, f"the arm cannot reach {tool.round(3).tolist()} in the table frame")

    def working_joints(self, tool: np.ndarray) -> np.ndarray:
        """The joints for an upright tool, on the branch of the configured posture."""
        return self.solve(tool, TABLE_R_HAND, np.array(self.robot.posture))


def turn_between(one: np.ndarray, other: np.ndarray) -> float:
    """The angle between two rotations."""
    return float(np.arccos(min(1.0, max(-1.0, (np.vdot(one, other) - 1) / 2))))


def parent_joint(thing: object) -> int:
    """The joint that carries one of Pinocchio's frames or shapes. Its name changed in Pinocchio 3."""
    return int(thing.parentJoint if hasattr(thing, "parentJoint") else thing.parent)  # type: ignore[attr-defined]
