"""The cell node: one table with an arm and cameras, behind the same topics, action and services for each kind."""

from __future__ import annotations

from typing import Any

import numpy as np
import rospy

from baxter_push.config import Config
from baxter_push.errors import InputError
from baxter_push.memory import shorten_collection_pauses
from baxter_push.policy.loading import lab_of
from baxter_push.robot.faults import Fault
from baxter_push.robot.kinematics import Arm
from baxter_push.robot.model import baxter_urdf
from baxter_push.robot.mover import Mover
from baxter_push.robot.safety import check_reach
from baxter_push.robot.settings import stand_in_lab
from baxter_push.ros.node import leave_with_master, node_config, policy_param, run_node, text_param
from baxter_push.ros.planners import make_planner
from baxter_push.ros.push_server import PushServer

CELLS = ("builtin", "gazebo", "baxter", "rehearsal")
_ROBOTS = ("baxter", "rehearsal")
# With the seed, these name a simulated cell's random streams.
_SCENE_STREAM = 2000
_ARM_STREAM = 2001
_SENSOR_STREAM = 2002


def _simulated(kind: str, lab_name: str, config: Config) -> tuple[PushServer, dict[str, Any]]:
    """Start a simulated cell, and return its server and its facts. It publishes on no topic of a real robot."""
    from baxter_push.cell.builtin_table import BuiltinTable
    from baxter_push.ros.cells.gazebo import GazeboTable
    from baxter_push.ros.cells.simulated import SceneServices, SimulatedSensors, Table
    from baxter_push.sim.labs import lab_named

    if kind == "builtin" and lab_name != "plain":
        raise InputError(f"the stand-in lab '{lab_name}' is a Gazebo world: use cell:=gazebo")
    arm = Arm(baxter_urdf(), config.task, config.robot)
    check_reach(arm, config.task)  # Before a simulator is started for nothing.
    rospy.set_param("robot_description", arm.urdf)
    lab = lab_named(lab_name, config.task, config.palette)
    scene_rng = np.random.default_rng([config.seed, _SCENE_STREAM])
    arm_rng = np.random.default_rng([config.seed, _ARM_STREAM])
    sensor_rng = np.random.default_rng([config.seed, _SENSOR_STREAM])
    table: Table
    if kind == "builtin":
        table = BuiltinTable(arm, lab, config.world, arm_rng)
    else:
        table = GazeboTable(arm, lab, config.world, arm_rng, bool(rospy.get_param("~gui", False)))
    planner = make_planner(arm, config)
    mover = Mover(arm, planner, table, config.task)
    sensors = SimulatedSensors(table, arm, lab, sensor_rng)
    scenes = SceneServices(table, mover, arm, sensors, config, scene_rng)
    server = PushServer(mover, sensors)
    scenes.advertise(server)
    return server, {"planner": planner.name, "simulated": True, "lab": lab_name}


def _robot(kind: str, config: Config) -> tuple[PushServer, dict[str, Any]]:
    """Start the cell of a real or a fake robot, and return its server and its facts."""
    from baxter_push.ros.baxter.identity import wait_for_fake
    from baxter_push.ros.cells.baxter import BaxterCell

    if kind == "rehearsal":
        wait_for_fake()
    cell = BaxterCell(config)
    return cell.server, {**cell.facts, "lab": ""}


def _lab_name(kind: str, config: Config) -> str:
    if config.cell.lab != "auto":
        return config.cell.lab
    if kind != "gazebo":
        return "plain"
    return stand_in_lab(lab_of(policy_param())) or text_param("default_lab", "plain")


def _run() -> None:
    kind = text_param("cell", "builtin")
    config = node_config(planner="cell.planner", lab="cell.lab", seed="seed")
    if kind not in CELLS:
        raise InputError(f"unknown cell '{kind}'; the cells are {', '.join(CELLS)}")
    if rospy.has_param("ready"):
        rospy.delete_param("ready")
    if kind in _ROBOTS and config.room.condition != "none":
        raise InputError(f"room.condition is staged only in the builtin and gazebo cells, not in {kind}")
    if kind in _ROBOTS:
        server, facts = _robot(kind, config)
    else:
        server, facts = _simulated(kind, _lab_name(kind, config), config)
    shorten_collection_pauses()
    leave_with_master(lambda: server.halt(Fault.LINK_LOST, "the ROS master has gone"))
    rospy.set_param("ready", {"cell": kind, **facts})
    rospy.loginfo(f"The {kind} cell is ready in {rospy.get_namespace()}, planning with {facts['planner']}")
    rospy.spin()


def main() -> None:
    """Run the cell node."""
    run_node("cell", _run)
