"""The arm's kinematics, from its URDF, with Pinocchio.

A tool position is (x, y, z) in the table frame, where z is how far the tool is lifted above its working height.
"""

from __future__ import annotations

import threading

import numpy as np
import pinocchio as pin

from baxter_push.errors import InputError
from baxter_push.motion.faults import Fault, MotionError
from baxter_push.motion.robot_model import RESTING_JOINTS
from baxter_push.motion.settings import Robot
from baxter_push.task.geometry import Task

# The hand points down, with its y axis along the table's.
TABLE_R_HAND = np.diag([-1.0, 1.0, -1.0])
_ITERATIONS = 40
_CONVERGED = 1e-7
_LONGEST_STEP = 0.3


class Arm:
    def __init__(self, urdf: str, task: Task, robot: Robot) -> None:
        self.urdf, self.names, self.robot = urdf, list(robot.joints), robot
        self.whole = whole = pin.buildModelFromXML(urdf)
        missing = [name for name in self.names if not whole.existJointName(name)]
        hands = [name for name in robot.hand_links if whole.existBodyName(name)]
        if missing or not hands:
            raise InputError(f"the robot's model has no {' or '.join(missing or robot.hand_links)}")
        self.hand_link = hands[0]
        self.others = {name: RESTING_JOINTS.get(name, 0.0) for name in list(whole.names)[1:] if name not in self.names}
        self.resting = pin.neutral(whole)
        for name, angle in self.others.items():
            self.resting[whole.joints[whole.getJointId(name)].idx_q] = angle
        self.locked = [whole.getJointId(name) for name in self.others]
        self.model = pin.buildReducedModel(whole, self.locked, self.resting)
        if list(self.model.names)[1:] != self.names:
            raise InputError(f"robot.joints must run from the shoulder outwards: {list(self.model.names)[1:]}")
        self.lower, self.upper = self.model.lowerPositionLimit.copy(), self.model.upperPositionLimit.copy()
        self._hand, self._threads = self.model.getFrameId(self.hand_link, pin.FrameType.BODY), threading.local()
        self._free = np.array([name != robot.held_joint for name in self.names])
        self._origin, self.hand_to_tool = np.array(robot.table_origin), TABLE_R_HAND.T @ -task.hand_offset

    @property
    def _data(self) -> pin.Data:
        """Pinocchio's working space, one for each thread."""
        if not hasattr(self._threads, "data"):
            self._threads.data = self.model.createData()
        return self._threads.data

    def pose(self, joints: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The tool's position, and the hand's rotation ``table_R_hand``."""
        pin.forwardKinematics(self.model, self._data, joints)
        base_T_hand = pin.updateFramePlacement(self.model, self._data, self._hand)
        rotation = base_T_hand.rotation.copy()
        return base_T_hand.translation - self._origin + rotation @ self.hand_to_tool, rotation

    def tool(self, joints: np.ndarray) -> np.ndarray:
        return self.pose(joints)[0]

    def hand_in_base(self, tool: np.ndarray, table_R_hand: np.ndarray) -> np.ndarray:
        return tool + self._origin - table_R_hand @ self.hand_to_tool

    def solve(self, tool: np.ndarray, table_R_hand: np.ndarray, start: np.ndarray) -> np.ndarray:
        """The joints nearest ``start`` that put the tool there, by Newton's method. The held joint does not move."""
        joints, wanted = start.copy(), self.hand_in_base(tool, table_R_hand)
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
