"""Checks of an installation, and of a robot. None of them moves anything."""

from __future__ import annotations

import socket
import time
from pathlib import Path
from typing import Any, Callable, Iterator
from urllib.parse import urlparse

import rosgraph
import rospy
from sensor_msgs.msg import Image, JointState, PointCloud2

from baxter_push.cell.camera_watch import check_light
from baxter_push.config import Config
from baxter_push.errors import CellError, InputError
from baxter_push.policy.policy import Policy
from baxter_push.robot.collisions import Collisions
from baxter_push.robot.kinematics import Arm
from baxter_push.robot.safety import check_reach
from baxter_push.robot.table_top import TableRecord
from baxter_push.ros.baxter.identity import (
    JOINT_STATES,
    KINECT_FILE,
    TABLE_FILE,
    fake_robot,
    records_folder,
    robot_description,
    robot_nodes,
)
from baxter_push.ros.baxter.link import RESET
from baxter_push.ros.baxter.sdk import import_sdk
from baxter_push.ros.gazebo.server import gazebo_prefix, gazebo_ros_plugin
from baxter_push.ros.internals import node_started
from baxter_push.ros.messages import from_cloud, from_image
from baxter_push.ros.node import master_answers
from baxter_push.ros.planners import moveit_installed
from baxter_push.ros.scoring import private_cell
from baxter_push.ros.subscriptions import check_stamp, check_type, first_message

Check = Callable[[], str]  # It says what it found, or raises an error that says how to mend it.
_WAIT = 6.0


def installation(config: Config) -> Iterator[tuple[str, Check]]:
    def rendering() -> str:
        with private_cell("gazebo", config.overlaid({"cell": {"lab": "plain"}})) as cell:
            cell.push(2)
            if not Policy.load().decide(cell.picture()).visible:
                raise CellError(
                    "Gazebo's picture shows no scene; install libgl1-mesa-dri, or unset DISPLAY to use Xvfb"
                )
            return f"a push with {cell.facts['planner']} gave a picture that the shipped policy can read"

    yield "ROS", lambda: f"the workspace is built; MoveIt is {'' if moveit_installed() else 'not '}installed"
    yield "Gazebo", lambda: f"in {gazebo_prefix()}; gazebo_ros is {'' if gazebo_ros_plugin() else 'not '}installed"
    yield "rendering", rendering


def _receive(topic: str, kind: type, advice: str) -> Any:
    message = first_message(topic, kind, _WAIT)
    if message is None:
        check_type(topic, kind)
        raise CellError(f"nothing arrives on {topic}; {advice}")
    return message


def _master() -> str:
    if not master_answers():
        raise CellError(
            f"no master at {rosgraph.get_master_uri()}; turn the robot on and export ROS_MASTER_URI=http://SERIAL.local:11311"
        )
    rospy.init_node("baxter_push_doctor", argv=[], anonymous=True, disable_signals=True)
    return rosgraph.get_master_uri()


def _names() -> str:
    master = rosgraph.Master("/baxter_push_doctor")
    nodes = robot_nodes()
    ours = rosgraph.network.get_host_name()
    hosts = {urlparse(uri).hostname for uri in [rosgraph.get_master_uri(), *map(master.lookupNode, nodes)]}
    try:
        addresses = {host: socket.gethostbyname(str(host)) for host in (*hosts, ours)}
    except OSError:
        raise CellError(
            f"one of {', '.join(map(str, [*hosts, ours]))} does not resolve; install avahi-daemon or edit /etc/hosts"
        ) from None
    if addresses[ours].startswith("127.") and not all(address.startswith("127.") for address in addresses.values()):
        raise CellError("the robot cannot call this computer back; export ROS_IP as its address on the robot's network")
    return ", ".join(f"{host} is {address}" for host, address in addresses.items())


def robot(config: Config, camera: str | None, kinect: str, calibration: Path | None) -> Iterator[tuple[str, Check]]:
    """The checks of the robot at the master, real or fake.

    Args:
        config: The settings.
        camera: Its camera's topic; the cell's, if not given.
        kinect: Its Kinect's.
        calibration: The Kinect's; where ``calibrate.launch`` keeps it, if not given.
    """

    def clock() -> str:
        if rospy.get_param("/use_sim_time", False):
            raise CellError("/use_sim_time is true: rosparam set /use_sim_time false")
        stamp = _receive(JOINT_STATES, JointState, "check ROS_IP and the firewall").header.stamp
        skew = time.time() - stamp.to_sec()
        if abs(skew) > config.robot.clock_skew:
            raise CellError(f"the robot's clock is {abs(skew):.1f} s from ours; point both at one NTP server")
        return f"{1000 * skew:.0f} ms"

    def model() -> str:
        arm = Arm(robot_description(), config.task, config.robot)
        Collisions(arm, config.task, config.robot.stands or ())
        check_reach(arm, config.task)
        return "its URDF and meshes load, and the arm reaches the whole work-surface"

    def state() -> str:
        messages = import_sdk(rehearsing=fake is not None).msg
        status = _receive("/robot/state", messages.AssemblyState, "check ROS_IP and the firewall")
        if status.stopped or status.error:
            raise CellError(f"the robot is stopped; release the e-stop and reset it: {RESET}")
        return "enabled" if status.enabled else "disabled; the cell's enable service enables it"

    def picture() -> str:
        topic = camera or f"/baxter_push/{fake.cell if fake else 'baxter'}/camera/image_raw"
        message = _receive(topic, Image, "start cell.launch, or give --camera-topic")
        check_stamp(topic, message, config.robot.clock_skew)
        seen = from_image(message)
        check_light(seen)
        return f"{seen.shape[1]}x{seen.shape[0]}"

    def cloud() -> str:
        from baxter_push.perception.table import find_table

        message = _receive(kinect, PointCloud2, "start kinect2_bridge.launch, or give --kinect-topic")
        check_stamp(kinect, message, config.robot.clock_skew)
        points = from_cloud(message).points
        return f"{len(points):,} points, {find_table(points)[2, 3]:.2f} m above the table"

    def table() -> str:
        try:
            record = TableRecord.load(records_folder(fake) / TABLE_FILE)
            plane = record.plane(config.robot, config.task, config.perception.calibration_days)
        except InputError as error:
            raise CellError(f"{error}: call the cell's measure_table service") from None
        return f"measured on {record.made:%Y-%m-%d}, {1000 * plane.height:+.1f} mm from robot.table_origin"

    def calibrated() -> str:
        from baxter_push.perception.calibration import Calibration

        found = Calibration.load(calibration or records_folder(fake) / KINECT_FILE)
        found.check_current(config.robot.table_origin, config.perception.calibration_days)
        return f"made on {found.made:%Y-%m-%d}, with an error of {1000 * found.error:.1f} mm"

    yield "master", _master
    connected = node_started()
    fake = fake_robot() if connected else None
    if connected:
        checks = {"names": _names, "clock": clock, "model": model, "robot": state, "camera": picture, "Kinect": cloud}
        yield from checks.items()
    yield "table", table
    yield "calibration", calibrated
