"""The cell of a real Baxter, or of the fake one, which it drives in just the same way."""

from __future__ import annotations

import threading
import time
from pathlib import Path
from typing import Any

import numpy as np
import rospkg
import rospy
from sensor_msgs.msg import Image
from std_srvs.srv import Trigger, TriggerResponse

from baxter_push.config import Config
from baxter_push.errors import CellError, InputError
from baxter_push.files import write_atomically
from baxter_push.robot.faults import Fault
from baxter_push.robot.kinematics import Arm
from baxter_push.robot.mover import Arrival, Watch
from baxter_push.robot.robot_mover import RobotMover
from baxter_push.robot.streaming import StreamingDriver
from baxter_push.robot.table_top import Plane, TableRecord
from baxter_push.ros.baxter.identity import TABLE_FILE, fake_robot, records_folder, robot_description
from baxter_push.ros.baxter.link import BaxterLink
from baxter_push.ros.baxter.sdk import import_sdk
from baxter_push.ros.baxter.sensors import RealSensors
from baxter_push.ros.baxter.webcam_controls import fix_controls
from baxter_push.ros.frames import Frames
from baxter_push.ros.internals import AttendedService, caller_of
from baxter_push.ros.node import text_param
from baxter_push.ros.planners import make_planner
from baxter_push.ros.push_server import PushServer
from baxter_push.ros.subscriptions import first_message
from baxter_push.srv import MeasureTable, MeasureTableResponse

_HOLD_SECONDS = 0.02  # Between repeats of the last command.
_JOINT_STATES_SECONDS = 0.1  # Between two reports of the arm's pose.
_CAMERA_START_SECONDS = 60.0  # For its first picture.
_EXPOSURE_SECONDS = 3.0  # For the camera to find its exposure, before that is fixed.


class BaxterCell:
    """The push server on a robot, with the services that only a robot needs.

    Args:
        config: The settings.

    Attributes:
        server: The push server.
        facts: What clients need to know of this cell.
    """

    def __init__(self, config: Config) -> None:
        fake = fake_robot()
        sdk = import_sdk(rehearsing=fake is not None)
        self._config = config
        arm = Arm(robot_description(), config.task, config.robot)
        self._arm = arm
        rospy.set_param("robot_description", arm.urdf)
        self._link = BaxterLink(sdk, arm)
        self._driver = StreamingDriver(self._link, arm)
        self._table_file = records_folder(fake) / TABLE_FILE
        planner = make_planner(arm, config)
        table = _recorded_table(self._table_file, config)
        self._mover = RobotMover(arm, planner, self._driver, config.task, table)
        self._frames = Frames(arm)
        self._publish_table()
        self.server = PushServer(self._mover, RealSensors(config.robot))
        self.facts = {
            "planner": planner.name,
            "simulated": False,
            "rehearsal": fake is not None,
            "records": str(records_folder(fake)),
            "sdk": sdk.real,
            "clock_skew": config.robot.clock_skew,
            "camera_latency": config.robot.camera_latency,
        }
        rospy.on_shutdown(self._link.close)  # After the server's own hook, which halts the arm.
        rospy.Service("enable", Trigger, self._enable)
        AttendedService("measure_table", MeasureTable, self._measure_table)
        rospy.Timer(rospy.Duration(_HOLD_SECONDS), lambda _: self._driver.hold())
        rospy.Timer(rospy.Duration(_JOINT_STATES_SECONDS), self._publish_joints)
        device = text_param("video_device", "none")
        if fake is None and device != "none":
            threading.Thread(target=_look_after_webcam, args=(device,), daemon=True).start()

    def _publish_joints(self, _: Any) -> None:
        if not rospy.is_shutdown():
            state = self._link.state()
            self._frames.publish_joints(state.joints, rospy.Time.now(), state.others)

    def _publish_table(self) -> None:
        """Until it is measured, the table frame is where the settings say."""
        origin = self._arm.table_origin if self._mover.knows_table else self._config.robot.table_origin
        self._frames.place_table(origin)
        rospy.set_param("table", {"measured": self._mover.knows_table, "origin": list(origin)})

    def _record_table(self, plane: Plane) -> None:
        record = TableRecord.of(plane, self._config.robot, self._config.task)
        try:
            write_atomically(self._table_file, record.to_yaml())
        except OSError as error:
            rospy.logerr(f"The table's height is in use, but the next launch will not know it: {error}")

    def _enable(self, request: Any) -> TriggerResponse:
        try:
            self.server.gate.check_unstopped(self.server.gate.request(caller_of(request)))
            self._link.enable()
        except CellError as error:
            return TriggerResponse(False, str(error))
        return TriggerResponse(True, "enabled")

    def _measure_table(self, request: Any) -> MeasureTableResponse:
        def measure(watch: Watch) -> Arrival:
            try:
                plane = self._mover.measure_table(watch)
            finally:
                self._publish_table()
                if not self._mover.knows_table:  # So that the next launch does not trust it either.
                    self._table_file.unlink(missing_ok=True)
            self._record_table(plane)
            tool = self._mover.whereabouts()
            return Arrival(tool, tool)

        move = self.server.serve(request, measure)
        if move.fault != Fault.NONE:
            return MeasureTableResponse(False, np.nan, move)
        plane = self._arm.table
        move.message = (
            f"the table is {1000 * plane.height:+.1f} mm from robot.table_origin, "
            f"and slopes by {1000 * np.hypot(plane.slope_x, plane.slope_y):.1f} mm a metre"
        )
        return MeasureTableResponse(True, self._arm.table_origin[2], move)


def _recorded_table(path: Path, config: Config) -> Plane | str:
    """The table top as an earlier launch measured it, or why that cannot be used."""
    try:
        return TableRecord.load(path).plane(config.robot, config.task, config.perception.calibration_days)
    except InputError as error:
        return str(error)


def _look_after_webcam(device: str) -> None:
    """Once the camera has found its exposure, fix its controls."""
    if "usb_cam" not in rospkg.RosPack().list():
        rospy.logerr(
            "usb_cam is missing: install ros-noetic-usb-cam, or pass video_device:=none and camera_topic:=TOPIC"
        )
    if first_message("camera/image_raw", Image, _CAMERA_START_SECONDS) is None:
        return
    time.sleep(_EXPOSURE_SECONDS)
    try:
        for what in fix_controls(device):
            rospy.logwarn(f"The camera's {what} is still automatic; see: v4l2-ctl --device={device} --list-ctrls")
    except CellError as error:
        rospy.logwarn(f"The camera's focus, exposure and white balance may be automatic: {error}")
