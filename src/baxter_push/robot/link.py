"""What the driver needs of a real robot, and when what it reports forbids a move."""

from __future__ import annotations

import time
from typing import NamedTuple, Protocol

import numpy as np

from baxter_push.robot.faults import Fault, MotionError
from baxter_push.robot.settings import Robot

SPEED_RATIO = 0.6  # Of the joints' top speeds, while we command them; it must not be what limits a checked trajectory.
USUAL_SPEED_RATIO = 0.3  # The robot's own, which other programs expect to find.
_STATUS_SECONDS = 1.0  # Of silence, after which the robot's or the cuff's state is stale.
# After these the robot has the arm, or cannot be heard, so not one more command is sent.
LET_GO = (Fault.ESTOP, Fault.DISABLED, Fault.CUFF, Fault.STALE_STATE, Fault.CLOCK_SKEW, Fault.LINK_LOST)


class RobotState(NamedTuple):
    """The newest that the robot has reported."""

    joints: np.ndarray  # Radians, shape (7,).
    efforts: np.ndarray | None  # N m; None if the robot does not report them.
    others: dict[str, float]  # The joints that are not driven.
    joints_age: float  # Seconds since the oldest of them arrived; infinite if one never has.
    skew: float  # Our clock less their stamp, on arrival, in seconds.
    status_age: float  # The same as joints_age, for the older of the robot's and the cuff's states.
    enabled: bool
    stopped: bool  # By the e-stop.
    cuff: bool  # Someone is holding it.

    def check(self, robot: Robot) -> None:
        """Check that the arm may be commanded.

        Args:
            robot: Limits the state's age and the clocks' skew.

        Raises:
            MotionError: If it may not.
        """
        if self.stopped:
            raise MotionError(Fault.ESTOP, "the e-stop is on; release it and reset the robot yourself")
        if self.joints_age > robot.state_timeout or self.status_age > _STATUS_SECONDS:
            what = "joint states" if self.joints_age > robot.state_timeout else "robot or cuff state"
            raise MotionError(Fault.STALE_STATE, f"no fresh {what} from the robot; check the network and ROS_IP")
        if abs(self.skew) > robot.clock_skew:
            raise MotionError(
                Fault.CLOCK_SKEW, f"clock skew: joint states are stamped {self.skew:.1f} s ago; synchronise by NTP"
            )
        if not self.enabled:
            raise MotionError(Fault.DISABLED, "the robot is disabled; call the enable service")
        if self.cuff:
            raise MotionError(Fault.CUFF, "someone is holding the cuff")


class Link(Protocol):
    """The way to one robot."""

    def state(self) -> RobotState:
        """The newest state, without waiting."""

    def command(self, joints: np.ndarray) -> None:
        """Send one position command for the driven ``joints``, in radians, shape (7,), without waiting."""


class Clock:
    """The wall clock. A rehearsal with no ROS puts a simulated one in its place."""

    def now(self) -> float:
        """Seconds since some fixed moment."""
        return time.monotonic()

    def sleep(self, seconds: float) -> None:
        """Let ``seconds`` pass."""
        time.sleep(seconds)
