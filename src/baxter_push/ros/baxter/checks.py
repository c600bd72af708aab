"""The doctor's checks of a robot, real or fake. None of them moves anything.

Each says what it found, or raises an error that says how to mend it.
"""

from __future__ import annotations

import socket
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlparse

import rosgraph
import rospy
from sensor_msgs.msg import Image, JointState, PointCloud2

from baxter_push.cell.camera_watch import check_light
from baxter_push.config import Config
from baxter_push.errors import CellError, InputError
from baxter_push.robot.collisions import Collisions
from baxter_push.robot.kinematics import Arm
from baxter_push.robot.safety import check_reach
from baxter_push.robot.table_top import TableRecord
from baxter_push.ros.baxter.identity import (
    JOINT_STATES,
    KINECT_FILE,
    TABLE_FILE,
    Fake,
    records_folder,
    robot_description,
    robot_nodes,
)
from baxter_push.ros.baxter.link import RESET
from baxter_push.ros.baxter.sdk import import_sdk
from baxter_push.ros.messages import from_cloud, from_image
from baxter_push.ros.node import master_answers
from baxter_push.ros.subscriptions import check_stamp, check_type, first_message

_MESSAGE_SECONDS = 6.0  # For a topic's next message. The Kinect takes a while to start.


def join_master() -> str:
    """Check that the master answers, and make this process a node of it."""
    uri = rosgraph.get_master_uri()
    if not master_answers():
        raise CellError(f"no master at {uri}; turn the robot on and export ROS_MASTER_URI=http://SERIAL.local:11311")
    rospy.init_node("baxter_push_doctor", argv=[], anonymous=True, disable_signals=True)
    return uri


class RobotChecks:
    """The checks that follow ``join_master``. Only ``table`` and ``calibration`` can be made if that failed.

    Args:
        config: The settings.
        fake: What the fake robot says of itself, or None for a real one.
    """

    def __init__(self, config: Config, fake: Fake | None) -> None:
        self._config = config
        self._fake = fake

    def names(self) -> str:
        """The robot's hosts and ours resolve, and it can call this computer back."""
        master = rosgraph.Master("/baxter_push_doctor")
        uris = [rosgraph.get_master_uri(), *(master.lookupNode(node) for node in robot_nodes())]
        theirs = {str(urlparse(uri).hostname) for uri in uris}
        ours = rosgraph.network.get_host_name()
        hosts = [*theirs, ours]
        try:
            addresses = {host: socket.gethostbyname(host) for host in hosts}
        except OSError:
            raise CellError(
                f"one of {', '.join(hosts)} does not resolve; install avahi-daemon or edit /etc/hosts"
            ) from None
        all_here = all(_is_loopback(address) for address in addresses.values())
        if _is_loopback(addresses[ours]) and not all_here:
            raise CellError(
                "the robot cannot call this computer back; export ROS_IP as its address on the robot's network"
            )
        return ", ".join(f"{host} is {address}" for host, address in addresses.items())

    def clock(self) -> str:
        """The robot's clock agrees with ours."""
        if rospy.get_param("/use_sim_time", False):
            raise CellError("/use_sim_time is true: rosparam set /use_sim_time false")
        stamp = _receive(JOINT_STATES, JointState, "check ROS_IP and the firewall").header.stamp
        skew = time.time() - stamp.to_sec()
        if abs(skew) > self._config.robot.clock_skew:
            raise CellError(f"the robot's clock is {abs(skew):.1f} s from ours; point both at one NTP server")
        return f"{1000 * skew:.0f} ms"

    def model(self) -> str:
        """The robot's own description loads, and its arm reaches the work-surface."""
        config = self._config
        arm = Arm(robot_description(), config.task, config.robot)
        Collisions(arm, config.task, config.robot.stands or ())
        check_reach(arm, config.task)
        return "its URDF and meshes load, and the arm reaches the whole work-surface"

    def state(self) -> str:
        """The robot is not stopped."""
        messages = import_sdk(rehearsing=self._fake is not None).msg
        status = _receive("/robot/state", messages.AssemblyState, "check ROS_IP and the firewall")
        if status.stopped or status.error:
            raise CellError(f"the robot is stopped; release the e-stop and reset it: {RESET}")
        return "enabled" if status.enabled else "disabled; the cell's enable service enables it"

    def camera(self, topic: str | None) -> str:
        """Well-lit, rightly stamped pictures arrive on ``topic`` or, if that is None, on the cell's own."""
        cell = self._fake.cell if self._fake else "baxter"
        topic = topic or f"/baxter_push/{cell}/camera/image_raw"
        message = _receive(topic, Image, "start cell.launch, or give --camera-topic")
        check_stamp(topic, message, self._config.robot.clock_skew)
        picture = from_image(message)
        check_light(picture)
        height, width, _ = picture.shape
        return f"{width}x{height}"

    def kinect(self, topic: str) -> str:
        """Rightly stamped clouds that show a table arrive on ``topic``."""
        from baxter_push.perception.table import find_table

        message = _receive(topic, PointCloud2, "start kinect2_bridge.launch, or give --kinect-topic")
        check_stamp(topic, message, self._config.robot.clock_skew)
        points = from_cloud(message).points
        height = find_table(points)[2, 3]
        return f"{len(points):,} points, {height:.2f} m above the table"

    def table(self) -> str:
        """The table's height has been measured lately, under these settings."""
        config = self._config
        try:
            record = TableRecord.load(records_folder(self._fake) / TABLE_FILE)
            plane = record.plane(config.robot, config.task, config.perception.calibration_days)
        except InputError as error:
            raise CellError(f"{error}: call the cell's measure_table service") from None
        return f"measured on {record.made:%Y-%m-%d}, {1000 * plane.height:+.1f} mm from robot.table_origin"

    def calibration(self, path: Path | None) -> str:
        """The Kinect's calibration at ``path`` or, if that is None, where ``calibrate.launch`` keeps it, is current."""
        from baxter_push.perception.calibration import Calibration

        found = Calibration.load(path or records_folder(self._fake) / KINECT_FILE)
        found.check_current(self._config.robot.table_origin, self._config.perception.calibration_days)
        return f"made on {found.made:%Y-%m-%d}, with an error of {1000 * found.error:.1f} mm"


def _receive(topic: str, kind: type, advice: str) -> Any:
    message = first_message(topic, kind, _MESSAGE_SECONDS)
    if message is None:
        check_type(topic, kind)
        raise CellError(f"nothing arrives on {topic}; {advice}")
    return message


def _is_loopback(address: str) -> bool:
    return address.startswith("127.")
