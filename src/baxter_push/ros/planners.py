"""Choosing a cell's planner, and starting move_group for it."""

from __future__ import annotations

import os
import subprocess

import rospy

from baxter_push.config import Config
from baxter_push.errors import CellError
from baxter_push.robot.kinematics import Arm
from baxter_push.robot.planning import IkPlanner, Planner
from baxter_push.ros import processes
from baxter_push.ros.moveit_planner import MoveItPlanner, semantic_description
from baxter_push.settings import read_mapping

_MOVE_GROUP = "moveit_ros_move_group/move_group"


def moveit_installed() -> bool:
    """Whether the sourced workspaces have both moveit_commander and move_group."""
    return processes.importable("moveit_commander") and processes.built(_MOVE_GROUP) is not None


def make_planner(arm: Arm, config: Config) -> Planner:
    """The planner that ``cell.planner`` asks for. For MoveIt's, this starts move_group.

    Args:
        arm: The arm to plan for.
        config: The settings.

    Raises:
        CellError: If MoveIt is asked for and is not installed.
    """
    wanted = config.cell.planner
    if wanted == "moveit" and not moveit_installed():
        raise CellError(
            "planner:=moveit needs MoveIt 1 (moveit_commander, move_group, KDL and OMPL): "
            "install ros-noetic-moveit or source a workspace that has them. planner:=ik needs nothing"
        )
    if wanted == "ik" or not moveit_installed():
        return IkPlanner(arm)
    _start_move_group(arm)
    return MoveItPlanner(arm, config.task)


def _start_move_group(arm: Arm) -> None:
    rospy.set_param("robot_description_semantic", semantic_description(arm))
    for name, value in read_mapping(processes.share("config", "moveit", "move_group.yaml")).items():
        rospy.set_param(name, value)
    os.environ.setdefault("ROSCONSOLE_CONFIG_FILE", str(processes.share("config", "moveit", "rosconsole.conf")))
    processes.start([str(processes.built(_MOVE_GROUP)), f"__ns:={rospy.get_namespace()}"], stdout=subprocess.DEVNULL)
