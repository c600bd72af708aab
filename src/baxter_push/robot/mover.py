"""The five push primitives and homing: plan, check, follow, then measure."""

from __future__ import annotations

from typing import Callable, NamedTuple, Protocol, Sequence

import numpy as np

from baxter_push.robot.faults import Fault, MotionError
from baxter_push.robot.kinematics import TABLE_R_HAND, Arm, turn_between
from baxter_push.robot.planning import Planner, Trajectory
from baxter_push.robot.safety import UPRIGHT, Safety, check_reach
from baxter_push.robot.settings import Stand
from baxter_push.task.geometry import ACTION_COUNT, Geometry

# Called before every motion command with the share of the trajectory that is done. It raises MotionError to halt.
Watch = Callable[[float], None]
UP = np.array([0.0, 0.0, 1.0])
_JOINT_SPACING = 0.05
_APPROACH = 0.012  # The last of the way down is a leg of its own, so that a real arm's error is taken out before it.


class Driver(Protocol):
    def joints(self) -> np.ndarray:
        """The measured angles. Raises MotionError if they cannot be trusted."""

    def follow(self, trajectory: Trajectory, watch: Watch) -> None:
        """Return once the arm is at rest. Raises MotionError."""


class Arrival(NamedTuple):
    """Where a move was aimed, and where the tool was then measured."""

    target: np.ndarray
    tool: np.ndarray


class _Commanded(NamedTuple):
    target: np.ndarray
    joints: np.ndarray


class Mover:
    """Each push aims at the last target plus one step, not at the measured position, so errors do not add up.

    Args:
        arm: The arm's model. It is refused if it cannot reach the whole work-surface.
        planner: Makes the joint paths, all of which are checked here.
        driver: Moves the arm.
        geometry: Gives the steps, the fork and the work-surface.
        usual_stands: The sensors' stands, unless ``robot.stands`` is set.
    """

    def __init__(
        self, arm: Arm, planner: Planner, driver: Driver, geometry: Geometry, usual_stands: Sequence[Stand] = ()
    ) -> None:
        check_reach(arm, geometry)
        self._arm = arm
        self._robot = arm.robot
        self._planner = planner
        self._driver = driver
        self._geometry = geometry
        self._safety = Safety(arm, geometry, usual_stands if arm.robot.stands is None else arm.robot.stands)
        self._homed = False
        self._commanded: _Commanded | None = None

    def placed(self, joints: np.ndarray) -> None:
        """A simulator has put the arm at ``joints``, in its working pose."""
        self._homed = True
        self._commanded = _Commanded(self._arm.tool(joints) * (1, 1, 0), joints)

    def whereabouts(self) -> np.ndarray:
        """The measured tool position, or NaN if the robot's state cannot be trusted."""
        try:
            return self._arm.tool(self._driver.joints())
        except MotionError:
            return np.full(3, np.nan)

    def push(self, action: int, watch: Watch) -> Arrival:
        """Make ``action``, from 0 to 4, for as long as ``watch`` allows."""
        if not 0 <= action < ACTION_COUNT:
            raise MotionError(Fault.BAD_GOAL, f"expected an action from 0 to {ACTION_COUNT - 1}, got {action}")
        anchor, start = self._anchor()
        target = self._on_surface(anchor[:2] + self._geometry.moves[action])
        trajectory = self._timed(self._planner.line(start, target, TABLE_R_HAND), target)
        self._safety.check(trajectory, start, pushing=True)
        watch(0.0)
        return self._arrive([trajectory], target, watch)

    def home(self, position: Sequence[float] | None, watch: Watch) -> Arrival:
        """Up, across and down to ``position``, or to ``robot.home``. Every leg is checked before the first starts."""
        target = self._on_surface(position or self._robot.home)
        joints = self._measure()
        if self._commanded and np.allclose(self._commanded.target, target) and self._is_at(target, joints):
            watch(0.0)
            return Arrival(target, self._arm.tool(joints))
        legs = self._legs_to(target, joints)
        self._leave(watch)
        arrival = self._arrive(legs, target, watch)
        self._homed = True
        return arrival

    def _measure(self) -> np.ndarray:
        """The joints to plan from."""
        return self._driver.joints()

    def _on_surface(self, position: Sequence[float] | np.ndarray) -> np.ndarray:
        """The tool at its working height there."""
        target = np.append(position, 0.0)
        if not self._geometry.on_surface(target[:2]):
            raise MotionError(Fault.BOUNDS, f"{target[:2].round(3).tolist()} is off the work-surface")
        return target

    def _legs_to(self, target: np.ndarray, joints: np.ndarray) -> list[Trajectory]:
        """Checked legs from ``joints``: up clear of the cubes, across, and down to ``target``."""
        above = target * (1, 1, 0) + self._robot.lift * UP
        legs = self._legs_up(joints, self._robot.lift)
        joints = legs[-1].joints[-1] if legs else joints
        tool, rotation = self._arm.pose(joints)
        if turn_between(rotation, TABLE_R_HAND) < UPRIGHT and self._geometry.on_surface(
            tool[:2], self._robot.tolerance
        ):
            legs.append(self._leg(joints, above))
            joints = legs[-1].joints[-1]
        ready = self._arm.working_joints(above)
        swing = np.linspace(joints, ready, 2 + int(np.abs(ready - joints).max() / _JOINT_SPACING))
        self._planner.approve(swing)
        legs.append(self._timed(swing, above))
        self._safety.check(legs[-1], joints, pushing=False)
        if target[2] < _APPROACH < self._robot.lift:
            legs.append(self._leg(legs[-1].joints[-1], target * (1, 1, 0) + _APPROACH * UP))
        legs.append(self._leg(legs[-1].joints[-1], target))
        return legs

    def _legs_up(self, joints: np.ndarray, height: float) -> list[Trajectory]:
        """A leg straight up until the tool is lifted by ``height``, or none if it is."""
        rise = height + self._geometry.fork.height[0] - self._arm.clearance(joints)
        tool, rotation = self._arm.pose(joints)
        return [self._leg(joints, tool + rise * UP, rotation)] if rise > 0 else []

    def _leg(self, start: np.ndarray, end: np.ndarray, rotation: np.ndarray = TABLE_R_HAND) -> Trajectory:
        """A straight, checked move of the tool that is not a push."""
        trajectory = self._timed(self._planner.line(start, end, rotation), end)
        self._safety.check(trajectory, start, pushing=False)
        return trajectory

    def _is_at(self, target: np.ndarray, joints: np.ndarray) -> bool:
        tool, rotation = self._arm.pose(joints)
        near = np.linalg.norm(tool - target) <= self._robot.tolerance
        return bool(near and turn_between(rotation, TABLE_R_HAND) < UPRIGHT)

    def _anchor(self) -> _Commanded:
        """Where the next push starts. After a failed one, that is wherever the tool is measured to be."""
        joints = self._measure()
        anchor = self._commanded or _Commanded(self._arm.tool(joints) * (1, 1, 0), joints)
        if not self._homed or not self._is_at(anchor.target, joints):
            reason = "was moved since its last push" if self._homed else "has not been homed"
            self._homed = False
            self._commanded = None
            raise MotionError(Fault.NOT_HOMED, f"the arm {reason}: call the home service")
        return anchor

    def _timed(self, path: np.ndarray, end: np.ndarray) -> Trajectory:
        tools = np.array([self._arm.tool(joints) for joints in path])
        if np.linalg.norm(tools[-1] - end) > 1e-3:
            raise MotionError(Fault.PARTIAL_PLAN, "the plan does not end at its target")
        return Trajectory.along(path, float(np.linalg.norm(np.diff(tools, axis=0), axis=1).sum()), self._robot)

    def _leave(self, watch: Watch) -> None:
        """Unless ``watch`` refuses, the arm is about to leave its working pose."""
        watch(0.0)
        self._homed = False
        self._commanded = None

    def _arrive(self, legs: list[Trajectory], target: np.ndarray, watch: Watch) -> Arrival:
        self._commanded = None
        for leg in legs:
            self._driver.follow(leg, watch)
        joints = self._driver.joints()
        tool = self._arm.tool(joints)
        if not self._is_at(target, joints):
            error = 1000 * np.linalg.norm(tool - target)
            raise MotionError(Fault.BLOCKED, f"the tool ended {error:.1f} mm from its target; is the arm blocked?")
        self._commanded = _Commanded(target, legs[-1].joints[-1])
        return Arrival(target, tool)
