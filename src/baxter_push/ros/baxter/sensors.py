"""A real camera and Kinect, as the cell watches them."""

from __future__ import annotations

import rospy
from sensor_msgs.msg import Image

from baxter_push.cell.camera_watch import CameraWatch
from baxter_push.errors import CellError
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.robot.settings import Robot
from baxter_push.ros.messages import from_image
from baxter_push.ros.subscriptions import BIG_BUFFER, check_stamp, check_type


class RealSensors:
    """The Sensors of a real cell.

    The arm may move only while the camera sends live, readable and rightly stamped pictures.

    Args:
        robot: Gives the sensors' latencies and the limits on them.
    """

    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._watch = CameraWatch(robot.camera_timeout)
        self._trouble: tuple[Fault, str] | None = None
        self._seen = False
        subscriber = rospy.Subscriber("camera/image_raw", Image, self._on_picture, queue_size=1, buff_size=BIG_BUFFER)
        self._topic = subscriber.resolved_name

    def check(self) -> None:
        """Raise MotionError if the arm must not move."""
        trouble = self._trouble  # Read once, since the camera's thread may clear it.
        if trouble:
            raise MotionError(*trouble)
        if not self._seen:
            check_type(self._topic, Image)
        self._watch.check()

    def look(self, cloud: bool) -> rospy.Time:
        """Drivers stamp a frame when they read it, which can be well after it was taken; a ``cloud`` even more so."""
        latency = self._robot.camera_latency
        if cloud:
            latency = max(latency, self._robot.kinect_latency)
        return rospy.Time.now() + rospy.Duration(latency)

    def _on_picture(self, message: Image) -> None:
        self._seen = True
        try:
            check_stamp(self._topic, message, self._robot.clock_skew)
            self._watch.see(from_image(message))
            self._trouble = None
        except MotionError as error:
            self._trouble = (error.fault, str(error))
        except CellError as error:
            self._trouble = (Fault.CAMERA_WRONG, str(error))
