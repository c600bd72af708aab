"""Baxter as a Gazebo model, from its URDF: one driven arm with the fork on its hand, and the rest standing still."""

from __future__ import annotations

import tempfile
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np
import pinocchio as pin

from baxter_push.robot.kinematics import TABLE_R_HAND, Arm, parent_joint
from baxter_push.ros.gazebo.meshes import thinned
from baxter_push.ros.gazebo.sdf import add, inertial, matte, pose, surface
from baxter_push.sim.settings import WorldSettings
from baxter_push.task.palette import PALETTE

ROBOT = "baxter"


def last_link(arm: Arm) -> tuple[str, pin.SE3]:
    """The link that carries the tool, and ``link_T_tool``."""
    hand = arm.model.frames[arm.model.getFrameId(arm.hand_link, pin.FrameType.BODY)]
    return f"{arm.names[-1]}_link", hand.placement * pin.SE3(TABLE_R_HAND.T, arm.hand_to_tool)


def robot_model(arm: Arm, world: WorldSettings) -> Element:
    """Gravity is off for the arm, as Baxter compensates it, and only the tool collides."""
    with tempfile.NamedTemporaryFile("w", suffix=".urdf") as file:
        file.write(arm.urdf)
        file.flush()
        looks = pin.buildGeomFromUrdf(arm.whole, file.name, pin.GeometryType.VISUAL)
    model, looks = pin.buildReducedModel(arm.whole, looks, arm.locked, arm.resting)
    data = model.createData()
    pin.forwardKinematics(model, data, pin.neutral(model))
    robot = Element("model", name=ROBOT)
    add(robot, "pose", pose(-np.array(arm.robot.table_origin)))
    names, links = ["torso", *(f"{name}_link" for name in arm.names)], []
    for index, name in enumerate(names):
        placed, mass = data.oMi[index], model.inertias[max(index, 1)]
        content = {"pose": pose(placed.translation, placed.rotation), "gravity": False}
        links.append(
            add(robot, "link", {**content, "inertial": inertial(mass.mass, mass.lever, mass.inertia)}, name=name)
        )
    add(robot, "joint", {"parent": "world", "child": names[0]}, name="stand", type="fixed")
    for i, name in enumerate(arm.names):
        limit = {
            "lower": arm.lower[i],
            "upper": arm.upper[i],
            "effort": model.effortLimit[i],
            "velocity": model.velocityLimit[i],
        }
        axis = {"xyz": pin.computeJointJacobian(model, data, pin.neutral(model), i + 1)[3:, i], "limit": limit}
        add(robot, "joint", {"parent": names[i], "child": names[i + 1], "axis": axis}, name=name, type="revolute")
    for part in looks.geometryObjects:
        for i, (path, colour) in enumerate(thinned(Path(part.meshPath)) if Path(part.meshPath).is_file() else ()):
            place, shape = pose(part.placement.translation, part.placement.rotation), {"mesh": {"uri": str(path)}}
            visual = {"pose": place, "geometry": shape, "material": matte(colour)}
            add(links[parent_joint(part)], "visual", visual, name=f"{part.name}_{i}")
    link_T_tool = last_link(arm)[1]
    for name, box in world.task.tool_parts.items():
        solid = {
            "pose": pose(link_T_tool.act(np.array(box.centre)), link_T_tool.rotation),
            "geometry": {"box": {"size": box.size}},
        }
        add(links[-1], "visual", {**solid, "material": matte(PALETTE.tool)}, name=f"{name}_visual")
        add(links[-1], "collision", {**solid, "surface": surface(world.physics.tool_friction)}, name=name)
    return robot
