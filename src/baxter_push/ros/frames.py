"""The tf frames of a cell."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pinocchio as pin
import rospy
from sensor_msgs.msg import JointState
from tf2_msgs.msg import TFMessage

from baxter_push.robot.kinematics import TABLE_R_HAND, Arm
from baxter_push.ros.messages import header, to_transform

CAMERA_FRAME = "push_camera_optical_frame"
KINECT_FRAME = "kinect2_ir_optical_frame"


class _Frame(NamedTuple):
    parent: str
    name: str
    pose: pin.SE3  # In the parent.


class Frames:
    """Publishes ``table`` and ``tool`` and, for a simulated arm, every link and the joint states.

    Args:
        arm: The arm's model.
        prefix: Goes before ``tf`` and ``tf_static``. With an empty one they are in this node's namespace.
    """

    def __init__(self, arm: Arm, prefix: str = "/") -> None:
        self._arm = arm
        self._data = arm.whole.createData()
        self._moving = rospy.Publisher(f"{prefix}tf", TFMessage, queue_size=10)
        self._static = rospy.Publisher(f"{prefix}tf_static", TFMessage, queue_size=1, latch=True)
        self._states = rospy.Publisher("joint_states", JointState, queue_size=1, latch=True)
        self._table = _table_frame(arm.robot.table_origin)
        self._other_fixed = [_Frame(arm.hand_link, "tool", pin.SE3(TABLE_R_HAND.T, arm.hand_to_tool))]
        self._publish_fixed()

    def place_table(self, origin: tuple[float, float, float]) -> None:
        """Move the ``table`` frame to ``origin``, in metres in the robot's base."""
        self._table = _table_frame(origin)
        self._publish_fixed()

    def add_sensor(self, frame: str, position: tuple[float, float, float], optical_R_table: np.ndarray) -> None:
        """Publish a fixed sensor's optical frame.

        Args:
            frame: Its name.
            position: In metres, in the table frame.
            optical_R_table: The rotation from the table's axes to the sensor's, shape (3, 3).
        """
        self._other_fixed.append(_Frame("table", frame, pin.SE3(optical_R_table.T, np.array(position))))
        self._publish_fixed()

    def publish_joints(self, joints: np.ndarray, stamp: rospy.Time, measured: dict[str, float] | None = None) -> None:
        """Publish the whole robot's joint states.

        Args:
            joints: The driven joints' angles, in radians, shape (7,).
            stamp: When they were measured.
            measured: The other joints' angles. Any that is missing is as the arm's model has it.
        """
        angles = dict(zip(self._arm.names, joints))
        angles.update(self._arm.others)
        angles.update(measured or {})
        self._states.publish(JointState(header(stamp, ""), list(angles), list(angles.values()), [], []))

    def publish_links(self, joints: np.ndarray, stamp: rospy.Time) -> None:
        """Publish every link's frame, if anyone listens.

        Args:
            joints: The driven joints' angles, in radians, shape (7,).
            stamp: When they were measured.
        """
        if not self._moving.get_num_connections():
            return
        model = self._arm.whole
        pin.framesForwardKinematics(model, self._data, self._arm.configuration(joints))
        links = [
            _Frame("base", frame.name, base_T_link)
            for frame, base_T_link in zip(model.frames, self._data.oMf)
            if frame.type == pin.FrameType.BODY and frame.name != "base"
        ]
        self._moving.publish(_to_tf(links, stamp))

    def _publish_fixed(self) -> None:
        """A latched topic keeps only its last message, so that must hold them all."""
        self._static.publish(_to_tf([self._table, *self._other_fixed], rospy.Time.now()))


def _table_frame(origin: tuple[float, float, float]) -> _Frame:
    return _Frame("base", "table", pin.SE3(np.eye(3), np.array(origin)))


def _to_tf(frames: list[_Frame], stamp: rospy.Time) -> TFMessage:
    transforms = []
    for frame in frames:
        pose = pin.SE3ToXYZQUAT(frame.pose)
        transforms.append(to_transform(header(stamp, frame.parent), frame.name, pose[:3], pose[3:]))
    return TFMessage(transforms)
