"""Telling an arm that is blocked from one that only lags."""

from __future__ import annotations

import numpy as np

from baxter_push.robot.faults import Fault, MotionError
from baxter_push.robot.kinematics import Arm

STALL = 0.008  # Metres. A tool that stands still while a free one would have gone this far is blocked.
_POSITION_SHARE = 0.35  # How much of each period's position goes into the smoothed one.
_STILL = 0.0015  # Metres. Encoder noise does not move the smoothed position this far.
_TIMING_ERROR = 0.1  # Seconds. In quick moves a real arm is this far ahead of or behind any simple model.
_QUICK_SHARE = 0.07  # How much of each period's efforts goes into the smoothed ones.
_SLOW_SHARE = 0.005  # How much goes into those that count as usual.


class Stalled(MotionError):
    """The tool stands still against something.

    Args:
        behind: How far it is behind a free tool, in metres.
    """

    def __init__(self, behind: float) -> None:
        super().__init__(Fault.BLOCKED, f"the tool has stalled {1000 * behind:.0f} mm behind; is the arm blocked?")


class StallWatch:
    """Adds up how far a free tool goes while the real one all but stands, from one move to the next.

    Args:
        limit: How far that may be, in metres.
        axes: 1 for each of x, y and z that counts.
    """

    def __init__(self, limit: float = STALL, axes: tuple[int, int, int] = (1, 1, 1)) -> None:
        self._limit = limit
        self._axes = np.array(axes)
        self._smoothed: np.ndarray | None = None  # The real and the free tool.
        self._last_moved: np.ndarray | None = None  # The same, when the real one last did.
        self._behind = 0.0

    def see(self, tool: np.ndarray, free_tool: np.ndarray) -> None:
        """Take one period's positions. Only their changes matter.

        Args:
            tool: As it is measured, in metres, shape (3,).
            free_tool: As it would be with nothing in its way.

        Raises:
            Stalled: If the one has lost too much to the other.
        """
        both = np.array([tool, free_tool]) * self._axes
        if self._smoothed is None or self._last_moved is None:
            self._smoothed = both
            self._last_moved = both
        self._smoothed = self._smoothed + _POSITION_SHARE * (both - self._smoothed)
        moved, free_moved = np.linalg.norm(self._smoothed - self._last_moved, axis=1)
        behind = self._behind + free_moved - moved
        if behind > self._limit:
            raise Stalled(behind)
        if moved > _STILL:
            self._last_moved = self._smoothed
            self._behind = max(0.0, behind - moved)  # Ground is won back twice as fast as it is lost.


class BlockWatch:
    """Watches one move, a period at a time, for a stall, for straying, and for a force on the tool.

    Args:
        arm: Its settings give the limits on straying and on force.
        steady_error: How far the real joints rested from the free ones before the move, in radians, shape (7,).
        stalls: Judges whether the tool has stalled.
    """

    def __init__(self, arm: Arm, steady_error: np.ndarray, stalls: StallWatch) -> None:
        self._arm = arm
        self._steady_error = steady_error
        self._stalls = stalls
        self._last_free: tuple[float, np.ndarray] | None = None
        self._efforts: tuple[np.ndarray, np.ndarray] | None = None  # Smoothed and usual.

    def see(self, moment: float, joints: np.ndarray, free: np.ndarray, efforts: np.ndarray | None) -> None:
        """Take one period's measurements.

        Args:
            moment: When the arm was measured, in seconds.
            joints: Its angles then, in radians, shape (7,).
            free: Where a free arm's would have been, with no steady error.
            efforts: Its joints' torques in N m, if the robot reports them.

        Raises:
            MotionError: If the arm is blocked.
        """
        tool = self._arm.tool(joints)
        self._stalls.see(tool, self._arm.tool(free))
        self._check_straying(moment, tool, self._arm.tool(free + self._steady_error))
        if efforts is not None:
            self._check_force(joints, efforts)

    def _check_straying(self, moment: float, tool: np.ndarray, free_tool: np.ndarray) -> None:
        before, free_before = self._last_free or (moment, free_tool)
        self._last_free = (moment, free_tool)
        if moment > before:
            speed = np.linalg.norm(free_tool - free_before) / (moment - before)
            astray = np.linalg.norm(tool - free_tool)
            if astray > self._arm.robot.lag_limit + _TIMING_ERROR * speed:
                raise MotionError(Fault.BLOCKED, f"the tool is {1000 * astray:.0f} mm off its way; is the arm blocked?")

    def _check_force(self, joints: np.ndarray, efforts: np.ndarray) -> None:
        """Only a change counts, since springs and the model's own errors add torques that change slowly."""
        unexplained = efforts - self._arm.torques(joints)
        smoothed, usual = self._efforts or (unexplained, unexplained)
        smoothed = smoothed + _QUICK_SHARE * (unexplained - smoothed)
        usual = usual + _SLOW_SHARE * (unexplained - usual)
        self._efforts = (smoothed, usual)
        jacobian = self._arm.tool_jacobian(joints)
        force = np.linalg.norm(np.linalg.solve(jacobian @ jacobian.T, jacobian @ (smoothed - usual)))
        if force > self._arm.robot.force_limit:
            raise MotionError(Fault.BLOCKED, f"the joints' efforts show {force:.0f} N on the tool; is the arm blocked?")
