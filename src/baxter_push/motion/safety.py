"""The check that every trajectory passes before it is sent."""

from __future__ import annotations

import itertools
from typing import NoReturn

import numpy as np

from baxter_push.motion.faults import Fault, MotionError
from baxter_push.motion.kinematics import TABLE_R_HAND, Arm, turn_between
from baxter_push.motion.planning import Trajectory
from baxter_push.task.geometry import Task

UPRIGHT = 0.06  # Radians of tilt or turn that still count as the working pose.
_LIMIT_MARGIN = 0.005


class Safety:
    def __init__(self, arm: Arm, task: Task) -> None:
        self._arm, self._task = arm, task
        signs = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
        corners = np.vstack([box.centre + signs * box.size for box in task.tool_parts.values()])
        self._corners = corners @ TABLE_R_HAND  # In the hand's axes.

    def clearance(self, joints: np.ndarray) -> float:
        """The height of the tool's lowest corner above the table."""
        tool, table_R_hand = self._arm.pose(joints)
        return float(tool[2] + (self._corners @ table_R_hand[2]).min())

    def check(self, trajectory: Trajectory, start: np.ndarray, pushing: bool) -> None:
        """Raise unless it starts at ``start`` and respects the joint limits, the speed cap and the work-surface.

        A push stays upright, at the working height, over the work-surface. Any other move may go sideways only
        above the cubes, and may come down only upright and over the work-surface.
        """
        arm, robot, (times, joints) = self._arm, self._arm.robot, trajectory
        if not np.isfinite(joints).all() or not (np.diff(times) > 0).all():
            _refuse("its times do not increase, or its angles are not finite")
        if np.abs(joints[0] - start).max() > 1e-3:
            _refuse("it does not start where the arm is")
        low, high = np.minimum(arm.lower + _LIMIT_MARGIN, start), np.maximum(arm.upper - _LIMIT_MARGIN, start)
        outside = ((joints < low - 1e-9) | (joints > high + 1e-9)).any(axis=0)
        if outside.any():
            _refuse(f"{arm.names[outside.argmax()]} would pass its limit")
        speeds = (np.abs(np.diff(joints, axis=0)) / np.diff(times)[:, None]).max(axis=0)
        if speeds.max() > robot.joint_speed * 1.001:
            _refuse(f"{arm.names[speeds.argmax()]} would turn at {speeds.max():.2f} rad/s, over {robot.joint_speed}")
        poses = [arm.pose(q) for q in joints]
        tools = np.array([tool for tool, _ in poses])
        upright = np.array([turn_between(rotation, TABLE_R_HAND) < UPRIGHT for _, rotation in poses])
        working = upright & self._task.on_surface(tools[:, :2], robot.tolerance)
        if pushing:
            if not working.all() or np.abs(tools[:, 2]).max() > max(robot.tolerance, abs(tools[0, 2]) + 1e-4):
                _refuse("the tool would tilt, leave its working height or leave the work-surface")
        else:
            self._check_travel(tools, np.array([self.clearance(q) for q in joints]), working)

    def _check_travel(self, tools: np.ndarray, clearances: np.ndarray, working: np.ndarray) -> None:
        low = clearances < self._task.cube + self._task.fork.height[0]
        if clearances.min() < min(clearances[0], self._task.fork.height[0] / 2) - 1e-4:
            _refuse("the tool would touch the table")
        over_start, over_end = (np.linalg.norm(tools[:, :2] - tools[i, :2], axis=1) < 0.002 for i in (0, -1))
        rising = over_start & (clearances >= clearances[0] - 1e-4)
        if (low & ~rising & ~(over_end & working)).any():
            _refuse("the tool would sweep the table; guide the arm by hand to above the work-surface, pointing down")


def _refuse(reason: str) -> NoReturn:
    raise MotionError(Fault.UNSAFE_PLAN, f"trajectory refused: {reason}")
