"""The arm's kinematics, from its URDF, with Pinocchio.

A tool position is (x, y, z) in the table frame, where z is how far the tool is lifted above its working height.
"""

from __future__ import annotations

import threading
from typing import Any

import numpy as np
import pinocchio as pin

from baxter_push.errors import InputError
from baxter_push.robot.boxes import corners_of
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.robot.model import RESTING_JOINTS, loadable
from baxter_push.robot.settings import Robot
from baxter_push.robot.table_top import Plane
from baxter_push.task.geometry import Geometry

# The hand points down, with its y axis along the table's.
TABLE_R_HAND = np.diag([-1.0, 1.0, -1.0])
_ITERATIONS = 40  # Of Newton's method, after which a pose counts as out of reach.
_CONVERGED = 1e-7  # The length of the hand's error, in metres and radians.
_LONGEST_STEP = 0.3  # Radians, of any joint in one iteration.
_DAMPING = 1e-9  # Keeps a step finite at a singularity.


class Arm:
    """The driven arm with the fork on its hand, as part of a whole robot.

    Wherever a method takes ``joints``, they are the driven joints' angles in radians, shape (7,), from the shoulder.

    Args:
        urdf: The whole robot's description.
        geometry: Gives the fork.
        robot: Names the driven joints and the hand, and places the table.

    Attributes:
        urdf: The description, made fit to load.
        names: The driven joints' names.
        whole: Pinocchio's model of the whole robot.
        model: Its model of the driven arm alone.
        lower: The driven joints' lower limits, in radians.
        upper: Their upper limits.
        hand_link: The link that carries the fork.
        hand_to_tool: From that link to the tool point, in metres along the link's axes.
        others: The angle of every joint that is not driven. On a robot, they are set as they are measured.
        table: The table top, from which every height is taken.

    Raises:
        InputError: If the description lacks the joints or the hand, or has the joints in another order.
    """

    def __init__(self, urdf: str, geometry: Geometry, robot: Robot) -> None:
        self.urdf = loadable(urdf)
        self.names = list(robot.joints)
        self.robot = robot
        self.table = Plane()
        self._origin = np.array(robot.table_origin)
        self._threads = threading.local()

        self.whole = pin.buildModelFromXML(self.urdf)
        missing = [name for name in self.names if not self.whole.existJointName(name)]
        hands = [name for name in robot.hand_links if self.whole.existBodyName(name)]
        if missing or not hands:
            raise InputError(f"the robot's model has no {' or '.join(missing or robot.hand_links)}")
        self._slots = {name: self.whole.joints[self.whole.getJointId(name)].idx_q for name in _joint_names(self.whole)}
        self.others = {name: RESTING_JOINTS.get(name, 0.0) for name in self._slots if name not in self.names}

        self.resting = self.configuration(np.zeros(len(self.names)))
        self.locked = [self.whole.getJointId(name) for name in self.others]
        self.model = pin.buildReducedModel(self.whole, self.locked, self.resting)
        if _joint_names(self.model) != self.names:
            raise InputError(f"robot.joints must run from the shoulder outwards: {_joint_names(self.model)}")
        self.lower = self.model.lowerPositionLimit.copy()
        self.upper = self.model.upperPositionLimit.copy()
        self._free = np.array([name != robot.held_joint for name in self.names])

        self.hand_link = hands[0]
        self.hand_to_tool = TABLE_R_HAND.T @ -geometry.hand_offset
        self._hand = self.model.getFrameId(self.hand_link, pin.FrameType.BODY)
        corners = np.vstack([corners_of(box) for box in geometry.tool_parts.values()])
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
        """Forward kinematics at ``joints``.

        Returns:
            The tool's position in metres, shape (3,), and the hand's rotation ``table_R_hand``, shape (3, 3).
        """
        pin.forwardKinematics(self.model, self._data, joints)
        base_T_hand = pin.updateFramePlacement(self.model, self._data, self._hand)
        rotation = base_T_hand.rotation.copy()
        tool = base_T_hand.translation - self._origin + rotation @ self.hand_to_tool
        tool[2] -= self.table.at(tool)
        return tool, rotation

    def tool(self, joints: np.ndarray) -> np.ndarray:
        """The tool's position at ``joints``, in metres, shape (3,)."""
        position, _ = self.pose(joints)
        return position

    def clearance(self, joints: np.ndarray) -> float:
        """The height of the tool's lowest corner above the table at ``joints``, in metres."""
        tool, table_R_hand = self.pose(joints)
        return float(tool[2] + (self._fork_corners @ table_R_hand[2]).min())

    def tool_jacobian(self, joints: np.ndarray) -> np.ndarray:
        """The tool's velocity at ``joints`` for a unit speed of each joint, in metres per radian, shape (3, 7)."""
        jacobian = pin.computeFrameJacobian(self.model, self._data, joints, self._hand, pin.LOCAL_WORLD_ALIGNED)
        lever = pin.updateFramePlacement(self.model, self._data, self._hand).rotation @ self.hand_to_tool
        return jacobian[:3] - pin.skew(lever) @ jacobian[3:]

    def torques(self, joints: np.ndarray, acceleration: np.ndarray | None = None) -> np.ndarray:
        """Inverse dynamics, from rest.

        Args:
            joints: The arm's pose.
            acceleration: Of each joint, in rad/s², shape (7,). Zero if not given.

        Returns:
            What the joints must give, in N m, to hold the arm up and to accelerate it so.
        """
        still = np.zeros(len(joints))
        if acceleration is None:
            acceleration = still
        return pin.rnea(self.model, self._data, joints, still, acceleration).copy()

    def hand_in_base(self, tool: np.ndarray, table_R_hand: np.ndarray) -> np.ndarray:
        """Where the hand is in the robot's base, in metres, shape (3,).

        Args:
            tool: The tool's position, shape (3,).
            table_R_hand: The hand's rotation, shape (3, 3).
        """
        hand = tool + self._origin - table_R_hand @ self.hand_to_tool
        hand[2] += self.table.at(tool)
        return hand

    def solve(self, tool: np.ndarray, table_R_hand: np.ndarray, start: np.ndarray) -> np.ndarray:
        """Inverse kinematics, by Newton's method. The held joint does not move, and limits are not checked.

        Args:
            tool: The wanted position, in metres, shape (3,).
            table_R_hand: The wanted rotation, shape (3, 3).
            start: The joints from which to search.

        Returns:
            The solution nearest ``start``.

        Raises:
            MotionError: If none is found.
        """
        joints = start.copy()
        wanted = self.hand_in_base(tool, table_R_hand)
        for _ in range(_ITERATIONS):
            jacobian = pin.computeFrameJacobian(self.model, self._data, joints, self._hand, pin.LOCAL_WORLD_ALIGNED)
            base_T_hand = pin.updateFramePlacement(self.model, self._data, self._hand)
            error = np.concatenate([wanted - base_T_hand.translation, pin.log3(table_R_hand @ base_T_hand.rotation.T)])
            if error @ error < _CONVERGED**2:
                return joints
            free_jacobian = jacobian[:, self._free]
            damped = free_jacobian @ free_jacobian.T + _DAMPING * np.eye(6)
            step = free_jacobian.T @ np.linalg.solve(damped, error)
            joints[self._free] += step * min(1.0, _LONGEST_STEP / np.abs(step).max())
        raise MotionError(Fault.NO_PLAN, f"the arm cannot reach {tool.round(3).tolist()} in the table frame")

    def working_joints(self, tool: np.ndarray) -> np.ndarray:
        """The joints for an upright tool at the position ``tool``, on the branch of the configured posture."""
        return self.solve(tool, TABLE_R_HAND, np.array(self.robot.posture))


def turn_between(one: np.ndarray, other: np.ndarray) -> float:
    """The angle between two rotation matrices, in radians."""
    cosine = (np.vdot(one, other) - 1) / 2  # The dot product of the matrices is the trace of the turn between them.
    return float(np.arccos(min(1.0, max(-1.0, cosine))))


def parent_joint(thing: Any) -> int:
    """The joint that carries one of Pinocchio's frames or shapes. Its name changed in Pinocchio 3."""
    return int(thing.parentJoint if hasattr(thing, "parentJoint") else thing.parent)


def _joint_names(model: pin.Model) -> list[str]:
    """Without the first, which is Pinocchio's name for the world."""
    return list(model.names)[1:]
