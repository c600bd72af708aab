"""The tf frames of a cell."""

from __future__ import annotations

import numpy as np
import pinocchio as pin
import rospy
from sensor_msgs.msg import JointState
from tf2_msgs.msg import TFMessage

from baxter_push.robot.kinematics import TABLE_R_HAND, Arm
from baxter_push.ros.messages import header, to_transform

CAMERA_FRAME, KINECT_FRAME = "push_camera_optical_frame", "kinect2_ir_optical_frame"


class Frames:
    """Publishes ``table`` and ``tool`` and, for a simulated arm, every link and the joint states."""

    def __init__(self, arm: Arm, prefix: str = "/") -> None:
        self._arm, self._whole, self._data = arm, arm.whole, arm.whole.createData()
        self._moving = rospy.Publisher(f"{prefix}tf", TFMessage, queue_size=10)
        self._static = rospy.Publisher(f"{prefix}tf_static", TFMessage, queue_size=1, latch=True)
        self._states = rospy.Publisher("joint_states", JointState, queue_size=1, latch=True)
        self._fixed = [
            ("base", "table", pin.SE3(np.eye(3), np.array(arm.robot.table_origin))),
            (arm.hand_link, "tool", pin.SE3(TABLE_R_HAND.T, arm.hand_to_tool)),
        ]
        self._static.publish(self._message(self._fixed, rospy.Time.now()))

    def place_table(self, origin: tuple[float, float, float]) -> None:
        """Move the ``table`` frame to ``origin``, in the robot's base."""
        self._fixed[0] = ("base", "table", pin.SE3(np.eye(3), np.array(origin)))
        self._static.publish(self._message(self._fixed, rospy.Time.now()))

    def add_sensor(self, frame: str, position: tuple[float, float, float], optical_R_table: np.ndarray) -> None:
        self._fixed.append(("table", frame, pin.SE3(optical_R_table.T, np.array(position))))
        self._static.publish(self._message(self._fixed, rospy.Time.now()))

    def publish_joints(self, joints: np.ndarray, stamp: rospy.Time, measured: dict[str, float] | None = None) -> None:
        """The driven ``joints`` at ``stamp``, and the others as they were ``measured`` or else as they rest."""
        angles = {**dict(zip(self._arm.names, joints)), **self._arm.others, **(measured or {})}
        self._states.publish(JointState(header(stamp, ""), list(angles), list(angles.values()), [], []))

    def publish_links(self, joints: np.ndarray, stamp: rospy.Time) -> None:
        if self._moving.get_num_connections():
            pin.framesForwardKinematics(self._whole, self._data, self._arm.configuration(joints))
            links = [
                ("base", frame.name, base_T_link)
                for frame, base_T_link in zip(self._whole.frames, self._data.oMf)
                if frame.type == pin.FrameType.BODY and frame.name != "base"
            ]
            self._moving.publish(self._message(links, stamp))

    @staticmethod
    def _message(frames: list[tuple[str, str, pin.SE3]], stamp: rospy.Time) -> TFMessage:
        poses = [(parent, child, pin.SE3ToXYZQUAT(pose)) for parent, child, pose in frames]
        return TFMessage([to_transform(header(stamp, parent), child, v[:3], v[3:]) for parent, child, v in poses])
