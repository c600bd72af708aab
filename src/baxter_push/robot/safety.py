"""The check that every trajectory passes before it is sent."""

from __future__ import annotations

import itertools
from typing import NoReturn, Sequence

import numpy as np

from baxter_push.errors import InputError
from baxter_push.robot.collisions import Collisions
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.robot.kinematics import TABLE_R_HAND, Arm, turn_between
from baxter_push.robot.planning import Trajectory
from baxter_push.robot.settings import Stand
from baxter_push.task.geometry import Geometry

UPRIGHT = 0.06  # Radians of tilt or turn that still count as the working pose.
_LIMIT_MARGIN = 0.005


class Safety:
    """What no trajectory may do.

    Args:
        arm: The arm that will move.
        geometry: Gives the fork and the work-surface.
        stands: The sensors round the table.
    """

    def __init__(self, arm: Arm, geometry: Geometry, stands: Sequence[Stand] = ()) -> None:
        self._arm = arm
        self._geometry = geometry
        self._collisions = Collisions(arm, geometry, stands)

    def check(self, trajectory: Trajectory, start: np.ndarray, pushing: bool) -> None:
        """Raise MotionError unless it passes ``check_arm`` and respects the work-surface.

        A push stays upright, at the working height, over the work-surface. Any other move may go sideways only
        above the cubes, and may come down only upright and over the work-surface.
        """
        self.check_arm(trajectory, start)
        arm = self._arm
        robot = arm.robot
        joints = trajectory.joints
        poses = [arm.pose(q) for q in joints]
        tools = np.array([tool for tool, _ in poses])
        upright = np.array([turn_between(rotation, TABLE_R_HAND) < UPRIGHT for _, rotation in poses])
        working = upright & self._geometry.on_surface(tools[:, :2], robot.tolerance)
        if pushing:
            if not working.all() or np.abs(tools[:, 2]).max() > max(robot.tolerance, abs(tools[0, 2]) + 1e-4):
                _refuse("the tool would tilt, leave its working height or leave the work-surface")
        else:
            self._check_travel(tools, np.array([arm.clearance(q) for q in joints]), working)

    def check_arm(self, trajectory: Trajectory, start: np.ndarray) -> None:
        """Raise MotionError unless it starts at ``start``, keeps to the joints' limits and speed, and hits nothing."""
        arm = self._arm
        times, joints = trajectory
        if not np.isfinite(joints).all() or not (np.diff(times) > 0).all():
            _refuse("its times do not increase, or its angles are not finite")
        if np.abs(joints[0] - start).max() > 1e-3:
            _refuse("it does not start where the arm is")
        low = np.minimum(arm.lower + _LIMIT_MARGIN, start)
        high = np.maximum(arm.upper - _LIMIT_MARGIN, start)
        outside = ((joints < low - 1e-9) | (joints > high + 1e-9)).any(axis=0)
        if outside.any():
            _refuse(f"{arm.names[outside.argmax()]} would pass its limit")
        speeds = (np.abs(np.diff(joints, axis=0)) / np.diff(times)[:, None]).max(axis=0)
        limit = arm.robot.joint_speed
        if speeds.max() > limit * 1.001:
            _refuse(f"{arm.names[speeds.argmax()]} would turn at {speeds.max():.2f} rad/s, over {limit}")
        self._collisions.check(joints)

    def _check_travel(self, tools: np.ndarray, clearances: np.ndarray, working: np.ndarray) -> None:
        low = clearances < self._geometry.cube + self._geometry.fork.height[0]
        if clearances.min() < min(clearances[0], self._geometry.fork.height[0] / 2) - 1e-4:
            _refuse("the tool would touch the table")
        over_start, over_end = (np.linalg.norm(tools[:, :2] - tools[i, :2], axis=1) < 0.002 for i in (0, -1))
        rising = over_start & (clearances >= clearances[0] - 1e-4)
        if (low & ~rising & ~(over_end & working)).any():
            _refuse("the tool would sweep the table; guide the arm by hand to above the work-surface, pointing down")


def check_reach(arm: Arm, geometry: Geometry) -> None:
    """Raise InputError, naming the corner, unless the upright tool reaches all of the work-surface, down and lifted."""
    for x, y, z in itertools.product(geometry.surface_x, geometry.surface_y, (0.0, arm.robot.lift)):
        try:
            joints = arm.working_joints(np.array([x, y, z]))
            reached = ((joints > arm.lower + _LIMIT_MARGIN) & (joints < arm.upper - _LIMIT_MARGIN)).all()
        except MotionError:
            reached = False
        if not reached:
            raise InputError(
                f"the arm cannot reach the work-surface's corner ({x:g}, {y:g}); "
                "change task.surface_x, task.surface_y or robot.table_origin"
            )


def _refuse(reason: str) -> NoReturn:
    raise MotionError(Fault.UNSAFE_PLAN, f"trajectory refused: {reason}")
