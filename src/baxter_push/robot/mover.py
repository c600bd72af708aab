"""The five pushes and homing, for any arm: plan, check, follow, then measure.

A simulated cell uses this ``Mover`` as it is. A real arm needs more, which ``robot_mover.py`` adds.
"""

from __future__ import annotations

from typing import Callable, NamedTuple, Protocol, Sequence

import numpy as np

from baxter_push.robot.faults import Fault, MotionError
from baxter_push.robot.kinematics import TABLE_R_HAND, Arm
from baxter_push.robot.planning import Planner, Trajectory
from baxter_push.robot.safety import Safety, is_upright
from baxter_push.robot.settings import Stand
from baxter_push.task.geometry import ACTION_COUNT, Geometry

# Called before every motion command with the share of the trajectory that is done. It raises MotionError to halt.
Watch = Callable[[float], None]
UP = np.array([0.0, 0.0, 1.0])
_JOINT_SPACING = 0.05  # Radians between the poses of a swing that the planner is asked to approve.
_APPROACH = 0.012  # Metres. This last part of the way down is a leg of its own, so that a real arm is corrected first.
_PLAN_TOLERANCE = 1e-3  # Metres between a plan's end and its target.


class Driver(Protocol):
    """Drives an arm, simulated or real, along trajectories that have been checked."""

    def joints(self) -> np.ndarray:
        """The measured angles, in radians, shape (7,).

        Raises:
            MotionError: If they cannot be trusted.
        """

    def follow(self, trajectory: Trajectory, watch: Watch) -> None:
        """Move the arm, and return once it is at rest.

        Args:
            trajectory: It starts where the arm is.
            watch: Must be called before every motion command.

        Raises:
            MotionError: If ``watch`` raises it, or the arm cannot go on.
        """


class Arrival(NamedTuple):
    """Where a move was aimed, and where the tool was then measured, in metres, shape (3,)."""

    target: np.ndarray
    tool: np.ndarray


class _Commanded(NamedTuple):
    """Where the last move was aimed, and the joints that it was planned to end at."""

    target: np.ndarray
    joints: np.ndarray


class Mover:
    """Pushes and homes any arm, through a planner and a driver.

    Each push aims at the last target plus one step, not at the measured position, so errors do not add up.

    Args:
        arm: The arm's model. It should have passed ``check_reach``.
        planner: Makes the joint paths, all of which are checked here.
        driver: Moves the arm.
        geometry: Gives the steps, the fork and the work-surface.
        usual_stands: The sensors' stands, unless ``robot.stands`` is set.
    """

    def __init__(
        self, arm: Arm, planner: Planner, driver: Driver, geometry: Geometry, usual_stands: Sequence[Stand] = ()
    ) -> None:
        self._arm = arm
        self._robot = arm.robot
        self._planner = planner
        self._driver = driver
        self._geometry = geometry
        stands = usual_stands if arm.robot.stands is None else arm.robot.stands
        self._safety = Safety(arm, geometry, stands)
        self._homed = False
        self._commanded: _Commanded | None = None

    def placed(self, joints: np.ndarray) -> None:
        """Note that a simulator has put the arm at ``joints``, shape (7,), in its working pose."""
        self._homed = True
        self._commanded = self._commanded_at(joints)

    def whereabouts(self) -> np.ndarray:
        """The measured tool position in metres, shape (3,), or NaN if the robot's state cannot be trusted."""
        try:
            return self._arm.tool(self._driver.joints())
        except MotionError:
            return np.full(3, np.nan)

    def push(self, action: int, watch: Watch) -> Arrival:
        """Make one push.

        Args:
            action: From 0 to 4.
            watch: Can refuse or halt it.

        Raises:
            MotionError: If it is refused, or does not arrive.
        """
        if not 0 <= action < ACTION_COUNT:
            raise MotionError(Fault.BAD_GOAL, f"expected an action from 0 to {ACTION_COUNT - 1}, got {action}")
        anchor, start = self._anchor()
        target = self._on_surface(anchor[:2] + self._geometry.moves[action])
        trajectory = self._timed(self._planner.line(start, target, TABLE_R_HAND), target)
        self._safety.check(trajectory, start, pushing=True)
        watch(0.0)
        return self._arrive([trajectory], target, watch)

    def home(self, position: Sequence[float] | None, watch: Watch) -> Arrival:
        """Go up, across and down, from any pose. Every leg is checked before the first starts.

        Args:
            position: The (x, y) to come down at, in metres; ``robot.home`` if None or empty.
            watch: Can refuse or halt the move.

        Raises:
            MotionError: If it is refused, or does not arrive.
        """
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
        above = _lowered(target) + self._robot.lift * UP
        legs = self._legs_up(joints, self._robot.lift)
        if legs:
            joints = legs[-1].joints[-1]

        tool, rotation = self._arm.pose(joints)
        if is_upright(rotation) and self._geometry.on_surface(tool[:2], self._robot.tolerance):
            legs.append(self._leg(joints, above))
            joints = legs[-1].joints[-1]
        legs.append(self._swing(joints, above))

        if target[2] < _APPROACH < self._robot.lift:
            legs.append(self._leg(legs[-1].joints[-1], _lowered(target) + _APPROACH * UP))
        legs.append(self._leg(legs[-1].joints[-1], target))
        return legs

    def _legs_up(self, joints: np.ndarray, height: float) -> list[Trajectory]:
        """A leg straight up until the tool is lifted by ``height``, or none if it is."""
        rise = height + self._geometry.fork.height[0] - self._arm.clearance(joints)
        if rise > 0:
            tool, rotation = self._arm.pose(joints)
            return [self._leg(joints, tool + rise * UP, rotation)]
        return []

    def _swing(self, start: np.ndarray, end: np.ndarray) -> Trajectory:
        """A checked move, straight in the joints' angles, to the working posture with the tool at ``end``."""
        ready = self._arm.working_joints(end)
        poses_between = int(np.abs(ready - start).max() / _JOINT_SPACING)
        path = np.linspace(start, ready, 2 + poses_between)
        self._planner.approve(path)
        trajectory = self._timed(path, end)
        self._safety.check(trajectory, start, pushing=False)
        return trajectory

    def _leg(self, start: np.ndarray, end: np.ndarray, rotation: np.ndarray = TABLE_R_HAND) -> Trajectory:
        """A straight, checked move of the tool that is not a push."""
        trajectory = self._timed(self._planner.line(start, end, rotation), end)
        self._safety.check(trajectory, start, pushing=False)
        return trajectory

    def _is_at(self, target: np.ndarray, joints: np.ndarray) -> bool:
        tool, rotation = self._arm.pose(joints)
        near = np.linalg.norm(tool - target) <= self._robot.tolerance
        return bool(near and is_upright(rotation))

    def _commanded_at(self, joints: np.ndarray) -> _Commanded:
        return _Commanded(_lowered(self._arm.tool(joints)), joints)

    def _anchor(self) -> _Commanded:
        """Where the next push starts. After a failed one, that is wherever the tool is measured to be."""
        joints = self._measure()
        anchor = self._commanded or self._commanded_at(joints)
        if not self._homed or not self._is_at(anchor.target, joints):
            reason = "was moved since its last push" if self._homed else "has not been homed"
            self._homed = False
            self._commanded = None
            raise MotionError(Fault.NOT_HOMED, f"the arm {reason}: call the home service")
        return anchor

    def _timed(self, path: np.ndarray, end: np.ndarray) -> Trajectory:
        """The trajectory along a ``path`` that must take the tool to ``end``."""
        tools = np.array([self._arm.tool(joints) for joints in path])
        if np.linalg.norm(tools[-1] - end) > _PLAN_TOLERANCE:
            raise MotionError(Fault.PARTIAL_PLAN, "the plan does not end at its target")
        distance = float(np.linalg.norm(np.diff(tools, axis=0), axis=1).sum())
        return Trajectory.along(path, distance, self._robot)

    def _leave(self, watch: Watch) -> None:
        """Unless ``watch`` refuses, the arm is about to leave its working pose."""
        watch(0.0)
        self._homed = False
        self._commanded = None

    def _follow(self, legs: list[Trajectory], watch: Watch) -> None:
        for leg in legs:
            self._driver.follow(leg, watch)

    def _arrive(self, legs: list[Trajectory], target: np.ndarray, watch: Watch) -> Arrival:
        """Follow ``legs``, and measure whether the tool is then at ``target``."""
        self._commanded = None
        self._follow(legs, watch)
        joints = self._driver.joints()
        tool = self._arm.tool(joints)
        if not self._is_at(target, joints):
            miss_mm = 1000 * np.linalg.norm(tool - target)
            raise MotionError(Fault.BLOCKED, f"the tool ended {miss_mm:.1f} mm from its target; is the arm blocked?")
        self._commanded = _Commanded(target, legs[-1].joints[-1])
        return Arrival(target, tool)


def _lowered(tool: np.ndarray) -> np.ndarray:
    """The position under ``tool`` at the working height."""
    return tool * (1, 1, 0)
