"""The real Baxter, through baxter_interface, and its camera."""

from __future__ import annotations

import math
import time
from typing import Any

import numpy as np
import rospy
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Bool
from std_srvs.srv import Trigger, TriggerResponse

from baxter_push.errors import CellError
from baxter_push.motion.camera_watch import CameraWatch
from baxter_push.motion.faults import Fault, MotionError
from baxter_push.motion.settings import Robot
from baxter_push.motion.streaming import RobotState
from baxter_push.ros.messages import from_image
from baxter_push.ros.subscriptions import BIG_BUFFER

WORKING_PORT = "github.com/RethinkRobotics/baxter_interface, pull request 86"
_ENABLE_SECONDS = 2.0
_START_SECONDS = 10.0
_SPEED_RATIO = 0.6  # Of the joints' top speeds; it must not be what limits a checked trajectory.


def import_sdk() -> tuple[Any, Any]:
    try:
        import baxter_interface
        from baxter_core_msgs import msg
    except SyntaxError:
        raise CellError(f"this baxter_interface is for Python 2; use the port in {WORKING_PORT}") from None
    except ImportError as error:
        raise CellError(
            f"cell:=baxter needs Baxter's SDK ({error}): build baxter_core_msgs, from "
            f"github.com/RethinkRobotics/baxter_common, and {WORKING_PORT}, and source that workspace"
        ) from None
    return baxter_interface, msg


def robot_description() -> str:
    if not rospy.has_param("/robot_description"):
        raise CellError("the master has no /robot_description; ROS_MASTER_URI must point at the robot")
    return str(rospy.get_param("/robot_description"))


class BaxterLink:
    """Commands go through the SDK's Limb. State is read from the topics, because Limb's is unstamped.

    RobotEnable is never used: its ``enable`` resets a stopped robot.
    """

    def __init__(self, robot: Robot) -> None:
        sdk, msg = import_sdk()
        self._names, side = robot.joints, robot.joints[0].split("_")[0]
        self._angles: dict[str, tuple[float, float, float]] = {}
        self._status: tuple[float, Any] = (-math.inf, msg.AssemblyState())
        self._cuff = (-math.inf, False)
        rospy.Subscriber("/robot/joint_states", JointState, self._on_joints, tcp_nodelay=True)
        rospy.Subscriber("/robot/state", msg.AssemblyState, self._on_status, tcp_nodelay=True)
        rospy.Subscriber(
            f"/robot/digital_io/{side}_lower_cuff/state", msg.DigitalIOState, self._on_cuff, tcp_nodelay=True
        )
        self._enable = rospy.Publisher("/robot/set_super_enable", Bool, queue_size=1)
        rospy.Service("enable", Trigger, self._on_enable)
        deadline = time.monotonic() + _START_SECONDS
        while not self._angles and time.monotonic() < deadline:
            time.sleep(0.05)
        try:
            self._limb = sdk.Limb(side)
        except OSError as error:
            raise CellError(f"the robot's state does not arrive ({error}); check the network and ROS_IP") from None
        self._limb.set_joint_position_speed(_SPEED_RATIO)

    def _on_joints(self, message: JointState) -> None:
        """The robot mixes messages for different joints, in its own order."""
        now, skew = time.monotonic(), time.time() - message.header.stamp.to_sec()
        fresh = {
            name: (angle, now, skew) for name, angle in zip(message.name, message.position) if math.isfinite(angle)
        }
        self._angles = {**self._angles, **fresh}

    def _on_status(self, message: Any) -> None:
        self._status = time.monotonic(), message

    def _on_cuff(self, message: Any) -> None:
        self._cuff = time.monotonic(), message.state == message.PRESSED

    def state(self) -> RobotState:
        now, known, (told, status), (felt, held) = time.monotonic(), self._angles, self._status, self._cuff
        angles, arrivals, skews = np.transpose([known.get(name, (0.0, -math.inf, 0.0)) for name in self._names])
        stopped = status.stopped or status.estop_button == status.ESTOP_BUTTON_PRESSED
        enabled = status.enabled and not status.error
        return RobotState(angles.copy(), now - arrivals.min(), skews[0], now - min(told, felt), enabled, stopped, held)

    def command(self, joints: np.ndarray) -> None:
        self._limb.set_joint_positions(dict(zip(self._names, joints.tolist())))

    def _on_enable(self, _: Any) -> TriggerResponse:
        """One try, and never a reset."""
        if self.state().stopped:
            return TriggerResponse(False, "the e-stop is on; release it and reset the robot yourself")
        self._enable.publish(True)
        deadline = time.monotonic() + _ENABLE_SECONDS
        while time.monotonic() < deadline:
            if self.state().enabled:
                return TriggerResponse(True, "enabled")
            time.sleep(0.02)
        return TriggerResponse(
            False,
            "the robot did not enable: check the e-stop, and that it can reach this computer's ROS_IP over the network",
        )


class RealSensors:
    def __init__(self, robot: Robot) -> None:
        self._watch, self._latency = CameraWatch(robot.camera_timeout), rospy.Duration(robot.camera_latency)
        self._trouble: CellError | None = None
        rospy.Subscriber("camera/image_raw", Image, self._on_picture, queue_size=1, buff_size=BIG_BUFFER)

    def _on_picture(self, message: Image) -> None:
        try:
            self._watch.see(from_image(message))
            self._trouble = None
        except CellError as error:
            self._trouble = error

    def check(self) -> None:
        if self._trouble:
            raise MotionError(Fault.CAMERA_FROZEN, str(self._trouble))
        self._watch.check()

    def look(self, cloud: bool) -> rospy.Time:
        """Drivers stamp a frame when they read it, which can be well after it was taken."""
        return rospy.Time.now() + self._latency
