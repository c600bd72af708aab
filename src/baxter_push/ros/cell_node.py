"""The cell node: one table with an arm and cameras, behind the same topics, action and services for each kind."""

from __future__ import annotations

import numpy as np
import rospkg
import rospy

from baxter_push.config import Config
from baxter_push.errors import InputError
from baxter_push.motion.faults import Fault
from baxter_push.motion.kinematics import Arm
from baxter_push.motion.mover import Mover
from baxter_push.motion.robot_model import baxter_urdf
from baxter_push.motion.streaming import StreamingDriver
from baxter_push.policy.header import lab_of
from baxter_push.ros.node import leave_with_master, node_config, path_param, run_node, text_param
from baxter_push.ros.planners import make_planner
from baxter_push.ros.push_server import PushServer

CELLS = ("builtin", "gazebo", "baxter")


def _arm(urdf: str, config: Config) -> Arm:
    rospy.set_param("robot_description", urdf)
    return Arm(urdf, config.task, config.robot)


def _simulated(kind: str, lab_name: str, config: Config) -> tuple[PushServer, str]:
    """It holds no publisher on any topic of a real robot."""
    from baxter_push.motion.builtin_table import BuiltinTable
    from baxter_push.ros.cells.gazebo import GazeboTable
    from baxter_push.ros.cells.simulated import SceneServices, SimulatedSensors, Table
    from baxter_push.sim.labs import lab_named

    if kind == "builtin" and lab_name != "plain":
        raise InputError(f"the stand-in lab '{lab_name}' is a Gazebo world: use cell:=gazebo")
    arm, lab = _arm(baxter_urdf(), config), lab_named(lab_name, config.task)
    scene_rng, arm_rng, sensor_rng = (np.random.default_rng([config.seed, 2000 + i]) for i in range(3))
    table: Table
    if kind == "builtin":
        table = BuiltinTable(arm, lab, config.world, arm_rng)
    else:
        table = GazeboTable(arm, lab, config.world, arm_rng, bool(rospy.get_param("~gui", False)))
    planner = make_planner(arm, config)
    mover, sensors = Mover(arm, planner, table, config.task), SimulatedSensors(table, arm, lab, sensor_rng)
    scenes = SceneServices(table, mover, arm, sensors, config, scene_rng)
    server = PushServer(mover, sensors)
    scenes.advertise(server)
    return server, planner.name


def _baxter(config: Config) -> tuple[PushServer, str]:
    from baxter_push.ros.cells.baxter import BaxterLink, RealSensors, import_sdk, robot_description
    from baxter_push.ros.frames import Frames

    import_sdk()
    if text_param("video_device", "none") != "none" and "usb_cam" not in rospkg.RosPack().list():
        rospy.logerr(
            "usb_cam is missing: install ros-noetic-usb-cam, or pass video_device:=none and camera_topic:=TOPIC"
        )
    arm = _arm(robot_description(), config)
    link, frames = BaxterLink(config.robot), Frames(arm)
    rospy.Timer(rospy.Duration(0.1), lambda _: frames.publish_joints(link.state().joints, rospy.Time.now()))
    planner = make_planner(arm, config)
    mover = Mover(arm, planner, StreamingDriver(link, arm), config.task)
    return PushServer(mover, RealSensors(config.robot)), planner.name


def _run() -> None:
    kind, config = text_param("cell", "builtin"), node_config(planner="cell.planner", lab="cell.lab", seed="seed")
    if kind not in CELLS:
        raise InputError(f"unknown cell '{kind}'; the cells are {', '.join(CELLS)}")
    if rospy.has_param("ready"):
        rospy.delete_param("ready")
    lab: str = config.cell.lab
    if lab == "auto":
        lab = lab_of(path_param("policy")) or text_param("default_lab") if kind == "gazebo" else ""
    lab = lab or "plain"
    server, planner = _baxter(config) if kind == "baxter" else _simulated(kind, lab, config)
    leave_with_master(lambda: server.halt(Fault.LINK_LOST, "the ROS master has gone"))
    rospy.set_param("ready", {"cell": kind, "planner": planner, "lab": "" if kind == "baxter" else lab})
    rospy.loginfo(f"The {kind} cell is ready in {rospy.get_namespace()}, planning with {planner}")
    rospy.spin()


def main() -> None:
    run_node("cell", _run)
