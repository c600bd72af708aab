"""The way to a real Baxter's arm, through baxter_interface."""

from __future__ import annotations

import math
import threading
import time
from typing import Any, NamedTuple

import numpy as np
import rospy
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool

from baxter_push.errors import CellError
from baxter_push.robot.kinematics import Arm
from baxter_push.robot.link import SPEED_RATIO, USUAL_SPEED_RATIO, RobotState
from baxter_push.ros.baxter.identity import JOINT_STATES
from baxter_push.ros.baxter.sdk import Sdk
from baxter_push.ros.subscriptions import first_message

RESET = "rostopic pub -1 /robot/set_super_reset std_msgs/Empty"
_ENABLE_SECONDS = 2.0  # For the robot to say that it is enabled.
_POLL_SECONDS = 0.02  # Between looks at whether it has.
_START_SECONDS = 15.0  # For the first message of each topic.
_SENDING_SECONDS = 0.2  # For a last message to leave before the node ends.


class _Reading(NamedTuple):
    """One joint's newest state. The defaults stand for a joint that has never been heard of."""

    angle: float = 0.0
    effort: float = math.nan
    arrival: float = -math.inf
    skew: float = 0.0


class BaxterLink:
    """The Link to a Baxter.

    Commands go through the SDK's Limb. State is read from the topics, because Limb's is unstamped.

    RobotEnable is never used: its ``enable`` resets a stopped robot.

    Args:
        sdk: The SDK, or its stand-in.
        arm: Names the joints that are driven, and those that must be known.

    Raises:
        CellError: If the robot's state does not arrive.
    """

    def __init__(self, sdk: Sdk, arm: Arm) -> None:
        self._names = arm.names
        # A gripper's fingers are published only if it is fitted and powered.
        self._others = [name for name in arm.others if "finger" not in name]
        self._fingers = [name for name in arm.others if "finger" in name]
        self._readings: dict[str, _Reading] = {}
        self._status: tuple[float, Any] = (-math.inf, sdk.msg.AssemblyState())
        self._cuff = (-math.inf, False)
        self._sending = threading.Lock()
        self._ratio_set = False
        self._closed = False
        side = self._names[0].split("_")[0]
        rospy.Subscriber(JOINT_STATES, JointState, self._on_joints, tcp_nodelay=True)
        rospy.Subscriber("/robot/state", sdk.msg.AssemblyState, self._on_status, tcp_nodelay=True)
        cuff = f"/robot/digital_io/{side}_lower_cuff/state"
        rospy.Subscriber(cuff, sdk.msg.DigitalIOState, self._on_cuff, tcp_nodelay=True)
        self._enable = rospy.Publisher("/robot/set_super_enable", Bool, queue_size=1)
        # Limb gives each of these a second, and a robot that has just been reached can take longer.
        for topic, kind in ((JOINT_STATES, JointState), (f"/robot/limb/{side}/endpoint_state", sdk.msg.EndpointState)):
            if first_message(topic, kind, _START_SECONDS) is None:
                raise CellError(f"nothing arrives on {topic}; check the network and ROS_IP")
        try:
            self._limb = sdk.Limb(side)
        except OSError as error:
            raise CellError(f"the robot's state does not arrive ({error}); check the network and ROS_IP") from None

    def state(self) -> RobotState:
        """The newest that the robot has reported."""
        readings = self._readings
        status_arrival, status = self._status
        cuff_arrival, cuff_held = self._cuff
        now = time.monotonic()
        driven = [readings.get(name, _Reading()) for name in self._names]
        others = {name: readings.get(name, _Reading()) for name in self._others}
        efforts = np.array([reading.effort for reading in driven])
        other_angles = {name: reading.angle for name, reading in others.items()}
        fingers = {name: readings[name].angle for name in self._fingers if name in readings}
        oldest_arrival = min(reading.arrival for reading in (*driven, *others.values()))
        return RobotState(
            joints=np.array([reading.angle for reading in driven]),
            efforts=efforts if np.isfinite(efforts).all() and efforts.any() else None,
            others={**other_angles, **fingers},
            joints_age=now - oldest_arrival,
            skew=driven[0].skew,
            status_age=now - min(status_arrival, cuff_arrival),
            enabled=status.enabled and not status.error,
            stopped=status.stopped or status.estop_button == status.ESTOP_BUTTON_PRESSED,
            cuff=cuff_held,
        )

    def command(self, joints: np.ndarray) -> None:
        """Send ``joints`` in the ordinary position mode. The first command also sets the speed ratio."""
        with self._sending:
            if self._closed:
                return
            if not self._ratio_set:
                self._ratio_set = True
                self._limb.set_joint_position_speed(SPEED_RATIO)
            self._limb.set_joint_positions(dict(zip(self._names, joints.tolist())))

    def close(self) -> None:
        """Send no more, and put back the speed ratio, which would otherwise outlive this program."""
        with self._sending:
            self._closed = True
        if self._ratio_set:
            self._limb.set_joint_position_speed(USUAL_SPEED_RATIO)
            time.sleep(_SENDING_SECONDS)

    def enable(self) -> None:
        """Turn the motors on. It tries once, and never resets the robot.

        Raises:
            CellError: If the e-stop is on, or the robot does not enable.
        """
        if self.state().stopped:
            raise CellError(f"the e-stop is on; release it and reset the robot yourself: {RESET}")
        self._enable.publish(True)
        deadline = time.monotonic() + _ENABLE_SECONDS
        while not self.state().enabled:
            if time.monotonic() > deadline:
                raise CellError(
                    "the robot did not enable: check the e-stop, "
                    "and that it can reach this computer's ROS_IP over the network"
                )
            time.sleep(_POLL_SECONDS)

    def _on_joints(self, message: JointState) -> None:
        """The robot mixes messages for different joints, in its own order."""
        arrival = time.monotonic()
        skew = time.time() - message.header.stamp.to_sec()
        efforts = message.effort if len(message.effort) == len(message.name) else [math.nan] * len(message.name)
        fresh = {
            name: _Reading(angle, effort, arrival, skew)
            for name, angle, effort in zip(message.name, message.position, efforts)
            if math.isfinite(angle)
        }
        self._readings = {**self._readings, **fresh}

    def _on_status(self, message: Any) -> None:
        self._status = (time.monotonic(), message)

    def _on_cuff(self, message: Any) -> None:
        self._cuff = (time.monotonic(), message.state == message.PRESSED)
