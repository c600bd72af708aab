"""The Gazebo world, filled in from the task's geometry and a lab."""

from __future__ import annotations

from typing import Any, Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from baxter_push.ros import processes
from baxter_push.ros.gazebo.robot import ROBOT
from baxter_push.ros.gazebo.sdf import add, inertial, matte, pose, surface
from baxter_push.sim.labs import KINECT, KINECT_SIZE, Lab
from baxter_push.sim.settings import WorldSettings
from baxter_push.task.camera import look_at
from baxter_push.task.geometry import Box, Camera
from baxter_push.task.palette import PALETTE
from baxter_push.task.scene import MAX_DISTRACTORS, MAX_OBSTACLES

CAMERA, DEPTH_CAMERA = "push_camera", "kinect"
BOXES = [f"box_{i}" for i in range(MAX_OBSTACLES)]
CYLINDERS = [f"cylinder_{i}" for i in range(MAX_OBSTACLES)]
DISTRACTORS = [f"distractor_{i}" for i in range(MAX_DISTRACTORS)]
SPARES = [*BOXES, *CYLINDERS, *DISTRACTORS]
TARGET_THICKNESS = 0.0004
_CUBE_MASS = 0.05
_FLOOR = -0.78
_TABLE_MARGINS = ((-0.25, 0.25), (-0.3, 0.2))
_GAZEBO_R_OPTICAL = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])  # Gazebo's cameras look along +x.


def parking_place(name: str) -> tuple[float, float, float]:
    """Bodies are never spawned or deleted while running. Those not in use lie on the floor, out of every view."""
    return 0.3 * SPARES.index(name) - 2.5, 4.0, _FLOOR


def world_file(settings: WorldSettings, lab: Lab, plugin: dict[str, str]) -> ElementTree.ElementTree[Element]:
    tree = ElementTree.parse(processes.share("worlds", "push.world"))
    world, geometry = tree.findall("world")[0], settings.task
    add(tree.findall("world/scene")[0], "ambient", [*[lab.ambient] * 3, 1])
    light = {"direction": np.negative(lab.light), "diffuse": [*lab.light_colour, 1], "specular": [0.1, 0.1, 0.1, 1]}
    add(world, "light", {**light, "cast_shadows": False}, name="sun", type="directional")
    add(
        world,
        "plugin",
        {"robot": ROBOT, "node": plugin["node"], "service": plugin["service"]},
        name="lock_step",
        filename=plugin["file"],
    )

    xs, ys = np.add([geometry.surface_x, geometry.surface_y], _TABLE_MARGINS)
    wood = {"script": {"uri": "file://media/materials/scripts/gazebo.material", "name": "Gazebo/Wood"}}
    top = wood if lab.wooden else matte(PALETTE.table)
    _fixture(world, "table", Box.spanning(tuple(xs), tuple(ys), (-0.03, 0.0)), top, settings.physics.table_friction)
    _fixture(world, "floor", Box((0, 1.0, _FLOOR - 0.05), (8, 8, 0.1)), matte((0.35, 0.35, 0.37)), 1.0)
    for i, (x, y) in enumerate((x, y) for x in xs + np.array([0.05, -0.05]) for y in ys + np.array([0.05, -0.05])):
        _fixture(
            world, f"leg_{i}", Box((x, y, (_FLOOR - 0.03) / 2), (0.04, 0.04, -_FLOOR - 0.03)), matte((0.2, 0.2, 0.2))
        )
    _fixture(
        world,
        "target",
        Box((0, 0, 0), (geometry.target, geometry.target, 2 * TARGET_THICKNESS)),
        matte(lab.target_colour),
    )
    for i, (box, colour) in enumerate(lab.clutter):
        _fixture(world, f"clutter_{i}", box, matte(colour))

    cube = {"box": {"size": [geometry.cube] * 3}}
    cylinder = {"cylinder": {"radius": geometry.cube / 2, "length": geometry.cube}}
    _movable(world, "object", (0.0, 0.0, 0.0), cube, lab.object_colour, geometry.cube)
    for name in SPARES:
        colour = PALETTE.distractor if name in DISTRACTORS else lab.obstacle_colour
        _movable(world, name, parking_place(name), cylinder if name in CYLINDERS else cube, colour, geometry.cube)
    _sensor(world, CAMERA, "camera", lab.camera, lab.optical_R_table, lab.size)
    _sensor(world, DEPTH_CAMERA, "depth", KINECT, look_at(KINECT.position, KINECT.aim), KINECT_SIZE)
    return tree


def _fixture(world: Element, name: str, box: Box, material: dict[str, Any], friction: float | None = None) -> None:
    link = add(add(world, "model", {"static": True, "pose": pose(box.centre)}, name=name), "link", name="link")
    shape = {"geometry": {"box": {"size": box.size}}}
    add(link, "visual", {**shape, "material": material}, name="visual")
    if friction:
        add(link, "collision", {**shape, "surface": surface(friction)}, name="collision")


def _movable(
    world: Element, name: str, foot: Sequence[float], shape: dict[str, Any], colour: Sequence[float], side: float
) -> None:
    model = add(world, "model", {"pose": pose(np.add(foot, (0, 0, side / 2)))}, name=name)
    link = add(
        model, "link", {"inertial": inertial(_CUBE_MASS, (0, 0, 0), np.eye(3) * _CUBE_MASS * side**2 / 6)}, name="link"
    )
    add(link, "visual", {"geometry": shape, "material": matte(colour)}, name="visual")
    add(link, "collision", {"geometry": shape, "surface": surface(2.0), "max_contacts": 4}, name="collision")


def _sensor(
    world: Element, name: str, kind: str, camera: Camera, optical_R_table: np.ndarray, size: tuple[int, int]
) -> None:
    width, height = size
    placed = pose(camera.position, (_GAZEBO_R_OPTICAL @ optical_R_table).T)
    link = add(add(world, "model", {"static": True, "pose": placed}, name=name), "link", name="link")
    housing = {"pose": pose((-0.02, 0, 0)), "geometry": {"box": {"size": (0.03, 0.09, 0.03)}}}
    add(link, "visual", {**housing, "material": matte((0.1, 0.1, 0.1))}, name="visual")
    lens = {
        "horizontal_fov": 2 * np.arctan(np.tan(np.radians(camera.field_of_view) / 2) * width / height),
        "image": {"width": width, "height": height, "format": "R8G8B8", "anti_aliasing": 0},
        "clip": {"near": 0.2, "far": 2.5 if kind == "camera" else 5.0},
    }
    add(link, "sensor", {"always_on": False, "camera": lens}, name=name, type=kind)
