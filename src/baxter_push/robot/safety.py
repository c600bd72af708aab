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

_UPRIGHT = 0.06  # Radians of tilt or turn that still count as the working pose.
_LIMIT_MARGIN = 0.005  # Radians that a joint keeps from its limits.
_START_TOLERANCE = 1e-3  # Radians between a trajectory's first sample and the arm.
_ANGLE_ROUNDING = 1e-9  # Radians.
_HEIGHT_ROUNDING = 1e-4  # Metres.
_SPEED_ROUNDING = 1.001  # A factor on the joints' speed limit.
_VERTICAL = 0.002  # Metres. A tool that stays this near the upright line through a point is over it.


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
        """Make every check: those of ``check_arm``, and that the tool respects the work-surface.

        Args:
            trajectory: What is about to be sent.
            start: The joints from which it will be followed, shape (7,).
            pushing: A push stays upright, at the working height, over the work-surface. Any other move may go
                sideways only above the cubes, and may come down only upright and over the work-surface.

        Raises:
            MotionError: If it must not be sent.
        """
        self.check_arm(trajectory, start)
        poses = [self._arm.pose(joints) for joints in trajectory.joints]
        tools = np.array([tool for tool, _ in poses])
        upright = np.array([is_upright(rotation) for _, rotation in poses])
        working = upright & self._geometry.on_surface(tools[:, :2], self._arm.robot.tolerance)
        if pushing:
            self._check_push(tools, working)
        else:
            clearances = np.array([self._arm.clearance(joints) for joints in trajectory.joints])
            self._check_travel(tools, clearances, working)

    def check_arm(self, trajectory: Trajectory, start: np.ndarray) -> None:
        """Check that a trajectory starts at the arm, keeps to the joints' limits and speed, and hits nothing.

        The fork may meet the table, as it must to measure it.

        Args:
            trajectory: What is about to be sent.
            start: The joints from which it will be followed, shape (7,).

        Raises:
            MotionError: If it must not be sent.
        """
        times, joints = trajectory
        if not np.isfinite(joints).all() or not (np.diff(times) > 0).all():
            _refuse("its times do not increase, or its angles are not finite")
        if np.abs(joints[0] - start).max() > _START_TOLERANCE:
            _refuse("it does not start where the arm is")
        self._check_limits(joints, start)
        self._check_speeds(times, joints)
        self._collisions.check(joints)

    def _check_limits(self, joints: np.ndarray, start: np.ndarray) -> None:
        """A joint that starts within the margin may stay there, but go no farther."""
        lowest = np.minimum(self._arm.lower + _LIMIT_MARGIN, start) - _ANGLE_ROUNDING
        highest = np.maximum(self._arm.upper - _LIMIT_MARGIN, start) + _ANGLE_ROUNDING
        outside = ((joints < lowest) | (joints > highest)).any(axis=0)
        if outside.any():
            _refuse(f"{self._arm.names[outside.argmax()]} would pass its limit")

    def _check_speeds(self, times: np.ndarray, joints: np.ndarray) -> None:
        speeds = np.abs(np.diff(joints, axis=0)) / np.diff(times)[:, None]
        peaks = speeds.max(axis=0)
        limit = self._arm.robot.joint_speed
        if peaks.max() > limit * _SPEED_ROUNDING:
            _refuse(f"{self._arm.names[peaks.argmax()]} would turn at {peaks.max():.2f} rad/s, over {limit}")

    def _check_push(self, tools: np.ndarray, working: np.ndarray) -> None:
        height_errors = np.abs(tools[:, 2])
        allowed_error = max(self._arm.robot.tolerance, height_errors[0] + _HEIGHT_ROUNDING)
        if not working.all() or height_errors.max() > allowed_error:
            _refuse("the tool would tilt, leave its working height or leave the work-surface")

    def _check_travel(self, tools: np.ndarray, clearances: np.ndarray, working: np.ndarray) -> None:
        working_clearance = self._geometry.fork.height[0]
        if clearances.min() < min(clearances[0], working_clearance / 2) - _HEIGHT_ROUNDING:
            _refuse("the tool would touch the table")
        among_cubes = clearances < self._geometry.cube + working_clearance
        rising = _is_over(tools, tools[0]) & (clearances >= clearances[0] - _HEIGHT_ROUNDING)
        landing = _is_over(tools, tools[-1]) & working
        if (among_cubes & ~rising & ~landing).any():
            _refuse("the tool would sweep the table; guide the arm by hand to above the work-surface, pointing down")


def is_upright(table_R_hand: np.ndarray) -> bool:
    """Whether a hand with this rotation, shape (3, 3), counts as being in its working pose."""
    return turn_between(table_R_hand, TABLE_R_HAND) < _UPRIGHT


def check_reach(arm: Arm, geometry: Geometry) -> None:
    """Check that the upright tool reaches all of the work-surface, both down and lifted.

    Args:
        arm: The arm's model, which places the table.
        geometry: Gives the work-surface.

    Raises:
        InputError: Naming a corner that is out of reach, or if the arm's home is off the work-surface.
    """
    if not geometry.on_surface(np.array(arm.robot.home)):
        raise InputError(f"robot.home, {list(arm.robot.home)}, is off the work-surface")
    for x, y, z in itertools.product(geometry.surface_x, geometry.surface_y, (0.0, arm.robot.lift)):
        if not _reaches(arm, np.array([x, y, z])):
            raise InputError(
                f"the arm cannot reach the work-surface's corner ({x:g}, {y:g}); "
                "change task.surface_x, task.surface_y or robot.table_origin"
            )


def _reaches(arm: Arm, tool: np.ndarray) -> bool:
    try:
        joints = arm.working_joints(tool)
    except MotionError:
        return False
    within_limits = (joints > arm.lower + _LIMIT_MARGIN) & (joints < arm.upper - _LIMIT_MARGIN)
    return bool(within_limits.all())


def _is_over(tools: np.ndarray, point: np.ndarray) -> np.ndarray:
    return np.linalg.norm(tools[:, :2] - point[:2], axis=1) < _VERTICAL


def _refuse(reason: str) -> NoReturn:
    raise MotionError(Fault.UNSAFE_PLAN, f"trajectory refused: {reason}")
