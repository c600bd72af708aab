"""Telling an arm that is blocked from one that only lags."""

from __future__ import annotations

import numpy as np

from baxter_push.motion.faults import Fault, MotionError
from baxter_push.motion.kinematics import Arm

STALL = 0.008  # A tool that stands still while a free one would have gone this far is blocked.
_POSITION_SHARE = 0.35  # How much of each period's position goes into the smoothed one.
_STILL = 0.0015  # Encoder noise does not move that one this far.
_TIMING_ERROR = 0.1  # Seconds. In quick moves a real arm is this far ahead of or behind any simple model.
_QUICK_SHARE = 0.07  # How much of each period's efforts goes into the smoothed ones,
_SLOW_SHARE = 0.005  # and into those that count as usual.


class Stalled(MotionError):
    """The tool stands still against something."""

    def __init__(self, behind: float) -> None:
        super().__init__(Fault.BLOCKED, f"the tool has stalled {1000 * behind:.0f} mm behind; is the arm blocked?")


class BlockWatch:
    """Watches one move, a period at a time.

    Args:
        arm: Its settings give the limits on straying and on force.
        stall: How far a free tool may go while the real one stands still. With None, only the efforts are watched.
        axes: 1 for each of x, y and z along which standing still is judged.
    """

    def __init__(self, arm: Arm, stall: float | None = STALL, axes: tuple[int, int, int] = (1, 1, 1)) -> None:
        self._arm = arm
        self._stall = stall
        self._axes = np.array(axes)
        self._last_moved: tuple[np.ndarray, np.ndarray] | None = None  # The real and the free tool at that moment.
        self._behind = 0.0
        self._smoothed: np.ndarray | None = None  # The real and the free tool.
        self._last_free: tuple[float, np.ndarray] | None = None
        self._efforts: tuple[np.ndarray, np.ndarray] | None = None  # Smoothed and usual.

    def see(self, moment: float, joints: np.ndarray, free: np.ndarray, efforts: np.ndarray | None) -> None:
        """Raise MotionError if the arm is blocked.

        Args:
            moment: When the arm was measured.
            joints: Its angles then.
            free: Where a free arm's would have been.
            efforts: Its joints' torques, if the robot reports them.
        """
        if self._stall is not None:
            tool = self._arm.tool(joints)
            free_tool = self._arm.tool(free)
            self._check_stall(tool * self._axes, free_tool * self._axes, self._stall)
            self._check_straying(moment, tool, free_tool)
        if efforts is not None:
            self._check_force(joints, efforts)

    def _check_stall(self, tool: np.ndarray, free_tool: np.ndarray, limit: float) -> None:
        """Ground that is lost is won back twice as fast, so that only a tool that all but stands adds it up."""
        both = np.array([tool, free_tool])
        self._smoothed = both if self._smoothed is None else self._smoothed + _POSITION_SHARE * (both - self._smoothed)
        tool, free_tool = self._smoothed
        then, free_then = self._last_moved = self._last_moved or (tool, free_tool)
        moved = float(np.linalg.norm(tool - then))
        behind = self._behind + float(np.linalg.norm(free_tool - free_then)) - moved
        if behind > limit:
            raise Stalled(behind)
        if moved > _STILL:
            self._last_moved = (tool, free_tool)
            self._behind = max(0.0, behind - moved)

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
