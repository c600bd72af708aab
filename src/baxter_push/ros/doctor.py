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

from baxter_push.config import Config
from baxter_push.errors import CellError
from baxter_push.motion.camera_watch import CameraWatch
from baxter_push.policy.policy import Policy
from baxter_push.ros.cells.baxter import import_sdk
from baxter_push.ros.gazebo.server import gazebo_prefix, gazebo_ros_plugin
from baxter_push.ros.messages import from_cloud, from_image
from baxter_push.ros.node import master_answers
from baxter_push.ros.planners import moveit_installed
from baxter_push.ros.scoring import private_cell

Check = Callable[[], str]  # It says what it found, or raises an error that says how to mend it.
_WAIT = 4.0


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
    try:
        return rospy.wait_for_message(topic, kind, _WAIT)
    except rospy.ROSException:
        raise CellError(f"nothing arrives on {topic}; {advice}") from None


def _master() -> str:
    if not master_answers():
        raise CellError(
            f"no master at {rosgraph.get_master_uri()}; turn the robot on and export ROS_MASTER_URI=http://SERIAL.local:11311"
        )
    rospy.init_node("baxter_push_doctor", argv=[], anonymous=True, disable_signals=True)
    return rosgraph.get_master_uri()


def _names() -> str:
    master = rosgraph.Master("/baxter_push_doctor")
    nodes = dict(master.getSystemState()[0]).get("/robot/joint_states", [])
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


def robot(config: Config, camera: str, kinect: str, calibration: Path) -> Iterator[tuple[str, Check]]:
    def clock() -> str:
        stamp = _receive("/robot/joint_states", JointState, "check ROS_IP and the firewall").header.stamp
        skew = time.time() - stamp.to_sec()
        if abs(skew) > config.robot.clock_skew:
            raise CellError(f"the robot's clock is {abs(skew):.1f} s from ours; point both at one NTP server")
        return f"{1000 * skew:.0f} ms"

    def state() -> str:
        status = _receive("/robot/state", import_sdk()[1].AssemblyState, "check ROS_IP and the firewall")
        if status.stopped or status.error:
            raise CellError(
                "the robot is stopped; release the e-stop and reset it: rosrun baxter_tools enable_robot.py -r"
            )
        return "enabled" if status.enabled else "disabled; the cell's enable service enables it"

    def picture() -> str:
        watch = CameraWatch(_WAIT)
        seen = from_image(_receive(camera, Image, "start run_policy.launch, or give --camera-topic"))
        watch.see(seen)
        watch.check()
        return f"{seen.shape[1]}x{seen.shape[0]}"

    def cloud() -> str:
        from baxter_push.perception.table import find_table

        points = from_cloud(_receive(kinect, PointCloud2, "start kinect2_bridge.launch, or give --kinect-topic")).points
        return f"{len(points):,} points, {find_table(points)[2, 3]:.2f} m above the table"

    def calibrated() -> str:
        from baxter_push.perception.calibration import Calibration

        found = Calibration.load(calibration)
        found.check_current(config.robot.table_origin, config.perception.calibration_days)
        return f"made on {found.made:%Y-%m-%d}, with an error of {1000 * found.error:.1f} mm"

    yield "master", _master
    if rospy.core.is_initialized():
        yield from {"names": _names, "clock": clock, "robot": state, "camera": picture, "Kinect": cloud}.items()
    yield "calibration", calibrated
