"""The five push primitives and homing: plan, check, follow, then measure."""

from __future__ import annotations

from typing import Callable, Protocol

import numpy as np

from baxter_push.motion.faults import Fault, MotionError
from baxter_push.motion.kinematics import TABLE_R_HAND, Arm, turn_between
from baxter_push.motion.planning import Planner, Trajectory
from baxter_push.motion.safety import UPRIGHT, Safety
from baxter_push.task.geometry import ACTION_COUNT, Task

# Called before every motion command with the share of the trajectory that is done. It raises MotionError to halt.
Watch = Callable[[float], None]
_JOINT_SPACING = 0.05


class Driver(Protocol):
    def joints(self) -> np.ndarray:
        """The measured angles. Raises MotionError if they cannot be trusted."""

    def follow(self, trajectory: Trajectory, watch: Watch) -> None:
        """Return once the arm is at rest. Raises MotionError."""


class Mover:
    """Each push aims at the last target plus one step, not at the measured position, so errors do not add up."""

    def __init__(self, arm: Arm, planner: Planner, driver: Driver, task: Task) -> None:
        self._arm, self._planner, self._driver, self._task = arm, planner, driver, task
        self._safety, self._robot = Safety(arm, task), arm.robot
        self._homed = False
        self._commanded: tuple[np.ndarray, np.ndarray] | None = None  # The last target, and its joints.

    def placed(self, joints: np.ndarray) -> None:
        """A simulator has put the arm at ``joints``, in its working pose."""
        self._homed, self._commanded = True, (self._arm.tool(joints) * (1, 1, 0), joints)

    def whereabouts(self) -> np.ndarray:
        """The measured tool position, or NaN if the robot's state cannot be trusted."""
        try:
            return self._arm.tool(self._driver.joints())
        except MotionError:
            return np.full(3, np.nan)

    def push(self, action: int, watch: Watch) -> tuple[np.ndarray, np.ndarray]:
        """Make action 0 to 4; return the target and the measured tool position."""
        if not 0 <= action < ACTION_COUNT:
            raise MotionError(Fault.BAD_GOAL, f"expected an action from 0 to {ACTION_COUNT - 1}, got {action}")
        anchor, start = self._anchor()
        target = anchor + np.append(self._task.moves[action], 0.0)
        if not self._task.on_surface(target[:2]):
            raise MotionError(Fault.BOUNDS, f"{target[:2].round(3).tolist()} is off the work-surface")
        trajectory = self._timed(self._planner.line(start, target, TABLE_R_HAND), start, target, pushing=True)
        return target, self._execute([trajectory], target, watch)

    def home(self, position: tuple[float, ...] | None, watch: Watch) -> tuple[np.ndarray, np.ndarray]:
        """Up, across and down. Every leg is planned and checked before the first one starts."""
        arm, robot, joints = self._arm, self._robot, self._driver.joints()
        target = np.append(position or robot.home, 0.0)
        if not self._task.on_surface(target[:2]):
            raise MotionError(Fault.BOUNDS, f"{target[:2].round(3).tolist()} is off the work-surface")
        above, (tool, rotation) = target + np.array([0, 0, robot.lift]), arm.pose(joints)
        ready, legs = arm.working_joints(above), []
        if self._commanded and np.allclose(self._commanded[0], target) and self._is_at(target, joints):
            return target, tool

        def add(path: np.ndarray, end: np.ndarray) -> np.ndarray:
            legs.append(self._timed(path, joints, end, pushing=False))
            return path[-1]

        rise = robot.lift + self._task.fork.height[0] - self._safety.clearance(joints)
        if rise > 0:
            tool = tool + np.array([0, 0, rise])
            joints = add(self._planner.line(joints, tool, rotation), tool)
        if turn_between(rotation, TABLE_R_HAND) < UPRIGHT and self._task.on_surface(tool[:2], robot.tolerance):
            joints = add(self._planner.line(joints, above, TABLE_R_HAND), above)
        swing = np.linspace(joints, ready, 2 + int(np.abs(ready - joints).max() / _JOINT_SPACING))
        self._planner.approve(swing)
        joints = add(swing, above)
        add(self._planner.line(joints, target, TABLE_R_HAND), target)
        self._homed = False
        measured = self._execute(legs, target, watch)
        self._homed = True
        return target, measured

    def _is_at(self, target: np.ndarray, joints: np.ndarray) -> bool:
        tool, rotation = self._arm.pose(joints)
        near = np.linalg.norm(tool - target) <= self._robot.tolerance
        return bool(near and turn_between(rotation, TABLE_R_HAND) < UPRIGHT)

    def _anchor(self) -> tuple[np.ndarray, np.ndarray]:
        """Where the next push starts. After a failed one, that is wherever the tool is measured to be."""
        joints = self._driver.joints()
        anchor, start = self._commanded or (self._arm.tool(joints) * (1, 1, 0), joints)
        if not self._homed or not self._is_at(anchor, joints):
            reason = "was moved since its last push" if self._homed else "has not been homed"
            self._homed, self._commanded = False, None
            raise MotionError(Fault.NOT_HOMED, f"the arm {reason}: call the home service")
        return anchor, start

    def _timed(self, path: np.ndarray, start: np.ndarray, end: np.ndarray, pushing: bool) -> Trajectory:
        tools = np.array([self._arm.tool(joints) for joints in path])
        if np.linalg.norm(tools[-1] - end) > 1e-3:
            raise MotionError(Fault.PARTIAL_PLAN, "the plan does not end at its target")
        trajectory = Trajectory.along(path, float(np.linalg.norm(np.diff(tools, axis=0), axis=1).sum()), self._robot)
        self._safety.check(trajectory, start, pushing)
        return trajectory

    def _execute(self, legs: list[Trajectory], target: np.ndarray, watch: Watch) -> np.ndarray:
        watch(0.0)
        self._commanded = None
        for leg in legs:
            self._driver.follow(leg, watch)
        joints = self._driver.joints()
        tool = self._arm.tool(joints)
        if not self._is_at(target, joints):
            error = 1000 * np.linalg.norm(tool - target)
            raise MotionError(Fault.BLOCKED, f"the tool ended {error:.1f} mm from its target; is the arm blocked?")
        self._commanded = target, legs[-1].joints[-1]
        return tool
