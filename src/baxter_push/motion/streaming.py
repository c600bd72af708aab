"""Following a trajectory on a real arm, by streaming positions and checking the robot before each one."""

from __future__ import annotations

import time
from typing import NamedTuple, Protocol

import numpy as np

from baxter_push.motion.faults import Fault, MotionError
from baxter_push.motion.kinematics import Arm
from baxter_push.motion.mover import Watch
from baxter_push.motion.planning import PERIOD, Trajectory

_AT_REST = 0.0005  # Metres that the tool still moves in a period.
_SETTLE_SECONDS = 0.4
_STATUS_SECONDS = 1.0
_NO_HOLD = (Fault.ESTOP, Fault.DISABLED, Fault.CUFF, Fault.STALE_STATE, Fault.CLOCK_SKEW, Fault.LINK_LOST)


class RobotState(NamedTuple):
    joints: np.ndarray
    joints_age: float  # Seconds since they arrived; infinite if they never have.
    skew: float  # Our clock less their stamp, on arrival.
    status_age: float  # The same as joints_age, for the older of the robot's and the cuff's states.
    enabled: bool
    stopped: bool
    cuff: bool


class Link(Protocol):
    def state(self) -> RobotState: ...
    def command(self, joints: np.ndarray) -> None: ...


class StreamingDriver:
    """It sends nothing unless it is following a trajectory. Every deadline is on the wall clock."""

    def __init__(self, link: Link, arm: Arm) -> None:
        self._link, self._arm, self._robot = link, arm, arm.robot

    def joints(self) -> np.ndarray:
        state, robot = self._link.state(), self._robot
        if state.stopped:
            raise MotionError(Fault.ESTOP, "the e-stop is on; release it and reset the robot yourself")
        if state.joints_age > robot.state_timeout or state.status_age > _STATUS_SECONDS:
            what = "joint states" if state.joints_age > robot.state_timeout else "robot or cuff state"
            raise MotionError(Fault.STALE_STATE, f"no fresh {what} from the robot; check the network and ROS_IP")
        if abs(state.skew) > robot.clock_skew:
            raise MotionError(
                Fault.CLOCK_SKEW, f"clock skew: joint states are stamped {state.skew:.1f} s ago; synchronise by NTP"
            )
        if not state.enabled:
            raise MotionError(Fault.DISABLED, "the robot is disabled; call the enable service")
        if state.cuff:
            raise MotionError(Fault.CUFF, "someone is holding the cuff")
        return state.joints

    def follow(self, trajectory: Trajectory, watch: Watch) -> None:
        try:
            self._stream(trajectory, watch)
        except MotionError as error:
            if error.fault not in _NO_HOLD:
                self._link.command(self.joints())  # Or it would go on towards the last command.
            raise

    def _stream(self, trajectory: Trajectory, watch: Watch) -> None:
        """A late tick is never caught up by skipping samples, so a busy computer slows the arm and cannot jerk it."""
        count, due = len(trajectory.joints), time.monotonic()
        last = self._arm.tool(self.joints())
        for tick in range(1, count + round(_SETTLE_SECONDS / PERIOD)):
            command = trajectory.joints[min(tick, count - 1)]
            watch(min(tick / (count - 1), 1.0))
            tool = self._arm.tool(self.joints())
            lag = np.linalg.norm(tool - self._arm.tool(command))
            if lag > self._robot.lag_limit:
                raise MotionError(Fault.BLOCKED, f"the tool is {1000 * lag:.0f} mm behind; is the arm blocked?")
            if tick >= count and lag <= self._robot.tolerance and np.linalg.norm(tool - last) < _AT_REST:
                return
            self._link.command(command)
            last, due = tool, max(due + PERIOD, time.monotonic() + PERIOD / 2)
            time.sleep(max(0.0, due - time.monotonic()))
        raise MotionError(Fault.BLOCKED, f"the tool stopped {1000 * lag:.1f} mm from its target; is the arm blocked?")
