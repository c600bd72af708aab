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
    """The name of the link that carries the tool, and ``link_T_tool``.

    Args:
        arm: The driven arm.
    """
    hand = arm.model.frames[arm.model.getFrameId(arm.hand_link, pin.FrameType.BODY)]
    return f"{arm.names[-1]}_link", hand.placement * pin.SE3(TABLE_R_HAND.T, arm.hand_to_tool)


def robot_model(arm: Arm, world: WorldSettings) -> Element:
    """Baxter's ``<model>``. Gravity is off for the arm, as Baxter compensates it, and only the tool collides.

    Args:
        arm: The driven arm, with the URDF and the place of the table.
        world: Gives the tool's shape and friction.
    """
    with tempfile.NamedTemporaryFile("w", suffix=".urdf") as file:
        file.write(arm.urdf)
        file.flush()
        all_visuals = pin.buildGeomFromUrdf(arm.whole, file.name, pin.GeometryType.VISUAL)
    model, visuals = pin.buildReducedModel(arm.whole, all_visuals, arm.locked, arm.resting)
    robot = Element("model", name=ROBOT)
    add(robot, "pose", pose(-np.array(arm.robot.table_origin)))
    link_names = ["torso", *(f"{name}_link" for name in arm.names)]
    links = _add_links(robot, link_names, model)
    _add_joints(robot, link_names, model, arm)
    _add_meshes(links, visuals)
    _add_fork(links[-1], arm, world)
    return robot


def _add_links(robot: Element, link_names: list[str], model: pin.Model) -> list[Element]:
    data = model.createData()
    pin.forwardKinematics(model, data, pin.neutral(model))
    links = []
    for index, name in enumerate(link_names):
        placed = data.oMi[index]
        body = model.inertias[max(index, 1)]  # The torso is fixed, so any valid inertia serves it.
        content = {
            "pose": pose(placed.translation, placed.rotation),
            "gravity": False,
            "inertial": inertial(body.mass, body.lever, body.inertia),
        }
        links.append(add(robot, "link", content, name=name))
    return links


def _add_joints(robot: Element, link_names: list[str], model: pin.Model, arm: Arm) -> None:
    data = model.createData()
    add(robot, "joint", {"parent": "world", "child": link_names[0]}, name="stand", type="fixed")
    for i, name in enumerate(arm.names):
        limit = {
            "lower": arm.lower[i],
            "upper": arm.upper[i],
            "effort": model.effortLimit[i],
            "velocity": model.velocityLimit[i],
        }
        jacobian = pin.computeJointJacobian(model, data, pin.neutral(model), i + 1)
        axis = {"xyz": jacobian[3:, i], "limit": limit}
        content = {"parent": link_names[i], "child": link_names[i + 1], "axis": axis}
        add(robot, "joint", content, name=name, type="revolute")


def _add_meshes(links: list[Element], visuals: pin.GeometryModel) -> None:
    for part in visuals.geometryObjects:
        mesh = Path(part.meshPath)
        if not mesh.is_file():
            continue
        for i, (path, colour) in enumerate(thinned(mesh)):
            visual = {
                "pose": pose(part.placement.translation, part.placement.rotation),
                "geometry": {"mesh": {"uri": str(path)}},
                "material": matte(colour),
            }
            add(links[parent_joint(part)], "visual", visual, name=f"{part.name}_{i}")


def _add_fork(link: Element, arm: Arm, world: WorldSettings) -> None:
    _, link_T_tool = last_link(arm)
    for name, box in world.task.tool_parts.items():
        solid = {
            "pose": pose(link_T_tool.act(np.array(box.centre)), link_T_tool.rotation),
            "geometry": {"box": {"size": box.size}},
        }
        add(link, "visual", {**solid, "material": matte(PALETTE.tool)}, name=f"{name}_visual")
        add(link, "collision", {**solid, "surface": surface(world.physics.tool_friction)}, name=name)
