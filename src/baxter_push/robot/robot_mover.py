"""The mover of a real arm, and of the fake robot that stands in for one.

It adds to ``mover.py``, which serves any arm, what only hardware needs:
measuring the joints' lag and the table's height.
"""

from __future__ import annotations

import itertools
from typing import Sequence

import numpy as np

from baxter_push.robot.faults import Fault, MotionError
from baxter_push.robot.kinematics import TABLE_R_HAND, Arm
from baxter_push.robot.mover import UP, Arrival, Mover, Watch
from baxter_push.robot.planning import Planner, Trajectory
from baxter_push.robot.safety import check_reach
from baxter_push.robot.settings import Stand
from baxter_push.robot.streaming import StreamingDriver
from baxter_push.robot.table_top import Plane, plane_through
from baxter_push.sim.labs import KINECT
from baxter_push.task.geometry import Camera, Geometry

OVERTRAVEL = 0.012  # Metres past the lowest possible table that the fork is sent, so that it stalls on any.
_KINECT_FOOTPRINT = (0.25, 0.07)  # Metres along x and y.
# Where the lab guide puts the camera and the Kinect.
_GUIDE_STANDS = (Stand(sensor=Camera().position), Stand(sensor=KINECT.position, size=_KINECT_FOOTPRINT))
_SWING = np.array([0.03, 0.03, 0.05, 0.04, 0.08, 0.08, 0.1])  # Radians. Each moves the tool by 2 or 3 cm at most.
# Shares of that. The first swing is slow and small, since joints whose lags are unknown do not keep together. What it
# shows keeps them together in the second, which is quick enough to tell a delay from a time constant.
# Each stroke undoes the last, also from one swing to the next, so that a held arm's gaps never add up.
_SLOW_SWING = (0.0, 0.6, 0.0, 0.6, 0.0)
_SLOW_STROKE_SECONDS = 1.3
# The first quick stroke is short: its model is still rough, and a hold late in the slow swing has not shown yet.
_QUICK_SWING = (0.0, 0.5, 0.0, 1.0, 0.0, 0.5, 0.0, 1.0, 0.0)
_QUICK_STROKE_SECONDS = 0.35
_SWING_ROOM = 0.015  # Metres above robot.lift.
_CORNER_INSET = 0.02  # Metres from the work-surface's edges to where the table is touched.
_RUN_UP = 0.004  # Metres above the highest possible table, from which the fork creeps down.


class RobotMover(Mover):
    """A Mover for hardware. It comes down to its working height only over a table that has been measured.

    Args:
        arm: The arm's model. Its ``table`` and ``others`` are kept up to date.
        planner: Makes the joint paths.
        driver: Moves the arm.
        geometry: Gives the steps, the fork and the work-surface.
        table: The measured table top or, if there is none, the reason.

    Raises:
        InputError: If the arm cannot reach the whole work-surface.
    """

    _driver: StreamingDriver

    def __init__(
        self, arm: Arm, planner: Planner, driver: StreamingDriver, geometry: Geometry, table: Plane | str
    ) -> None:
        check_reach(arm, geometry)
        super().__init__(arm, planner, driver, geometry, _GUIDE_STANDS)
        self._knows_lag = False
        self._take(table)

    @property
    def knows_table(self) -> bool:
        """Whether the table's height has been measured."""
        return not self._unknown_because

    def home(self, position: Sequence[float] | None, watch: Watch) -> Arrival:
        """As for any arm, once the table has been measured. The first move also measures the arm's lag."""
        target = self._on_surface(position or self._robot.home)
        self._measure()
        if self._unknown_because:
            raise MotionError(Fault.TABLE_UNKNOWN, f"{self._unknown_because}: call the measure_table service")
        self._measure_lag(target, watch)
        return super().home(position, watch)

    def measure_table(self, watch: Watch) -> Plane:
        """Touch the table near each corner of the work-surface, and use the plane through them from now on.

        The tool is left lifted. An earlier measurement stands if this one is interrupted, but not if it finds
        no flat table.

        Args:
            watch: Can refuse or halt the moves.

        Raises:
            MotionError: If a move fails, or no flat table is found.
        """
        left, right = np.add(self._geometry.surface_x, (_CORNER_INSET, -_CORNER_INSET))
        near, far = np.add(self._geometry.surface_y, (_CORNER_INSET, -_CORNER_INSET))
        corners = np.array([(right, far), (left, far), (left, near), (right, near)])
        before = self._unknown_because or self._arm.table
        self._take("the table's height could not be measured")
        try:
            self._measure_lag(np.append(corners[0], _RUN_UP), watch)
            touches = [self._touch_at(corner, watch) for corner in corners]
            plane = plane_through(np.array(touches))
        except MotionError as error:
            if error.fault != Fault.TABLE_UNKNOWN:
                self._take(before)
            raise
        self._take(plane)
        return plane

    def _take(self, table: Plane | str) -> None:
        """While the table's height is unknown, every check takes it to be as high as it could be."""
        if isinstance(table, str):
            self._unknown_because = table
            self._arm.table = Plane(self._robot.table_uncertainty)
        else:
            self._unknown_because = ""
            self._arm.table = table

    def _measure(self) -> np.ndarray:
        self._arm.others = {**self._arm.others, **self._driver.state().others}
        return super()._measure()

    def _touch_at(self, corner: np.ndarray, watch: Watch) -> np.ndarray:
        """The point of the table there, with its height above ``robot.table_origin``. The tool is lifted again."""
        uncertainty = self._robot.table_uncertainty
        legs = self._legs_to(np.append(corner, _RUN_UP), self._measure())
        start = legs[-1].joints[-1]
        # Heights are now taken from the highest possible table, which is two uncertainties above the lowest.
        bottom = np.append(corner, -2 * uncertainty - self._geometry.fork.height[0] - OVERTRAVEL)
        descent = self._timed(self._planner.line(start, bottom, TABLE_R_HAND), bottom)
        self._safety.check_arm(descent, start)
        self._leave(watch)
        self._follow(legs, watch)
        touched = self._driver.touch(descent, watch)
        self._follow(self._legs_up(self._measure(), self._robot.lift), watch)
        height = -np.inf if touched is None else self._arm.clearance(touched) + uncertainty
        if abs(height) > uncertainty:
            found = "something above" if height > 0 else "no table in"
            raise MotionError(
                Fault.TABLE_UNKNOWN,
                f"at {corner.round(2).tolist()} the fork found {found} "
                f"the {1000 * uncertainty:.0f} mm round robot.table_origin; clear that corner, or measure it again",
            )
        return np.append(corner, height)

    def _measure_lag(self, target: np.ndarray, watch: Watch) -> None:
        """Once: rise slowly, and swing every joint a little so that the driver learns its lag.

        Nothing moves unless there is then a way on to ``target``.
        """
        joints = self._measure()
        if self._knows_lag:
            return
        rise = self._legs_up(joints, self._robot.lift + _SWING_ROOM)
        risen = rise[-1].joints[-1] if rise else joints
        # These two are planned only so that they raise before anything has moved.
        self._swing_from(risen, _QUICK_SWING, _QUICK_STROKE_SECONDS)
        self._legs_to(target, risen)
        self._leave(watch)
        self._driver.servo = None
        self._follow(rise, watch)
        self._driver.learn(self._swing_from(self._measure(), _SLOW_SWING, _SLOW_STROKE_SECONDS), watch)
        self._driver.learn(self._swing_from(self._measure(), _QUICK_SWING, _QUICK_STROKE_SECONDS), watch)
        self._knows_lag = True

    def _swing_from(self, joints: np.ndarray, shares: Sequence[float], seconds: float) -> list[Trajectory]:
        """Checked strokes of at least ``seconds`` each, between these ``shares`` of the whole swing."""
        poses = joints + np.outer(shares, self._quietest_swing(joints))
        distance = seconds * self._robot.tool_speed  # What would take that long.
        strokes = []
        for start, end in zip(poses, poses[1:]):
            stroke = Trajectory.along(np.array([start, end]), distance, self._robot)
            self._safety.check(stroke, start, pushing=False)
            strokes.append(stroke)
        return strokes

    def _quietest_swing(self, joints: np.ndarray) -> np.ndarray:
        """Each joint's turn, in the directions that leave the tool nearest where it is, and no lower."""
        directions = np.array(list(itertools.product((-1, 1), repeat=len(_SWING))))
        turns = _SWING * directions
        travels = turns @ self._arm.tool_jacobian(joints).T
        ends = joints + turns
        within_limits = ((ends > self._arm.lower) & (ends < self._arm.upper)).all(axis=1)
        allowed = (travels @ UP >= 0) & within_limits
        distances = np.where(allowed, np.linalg.norm(travels, axis=1), np.inf)
        return turns[distances.argmin()]
