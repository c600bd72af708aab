"""The Gazebo world, filled in from the task's geometry and a lab."""

from __future__ import annotations

import itertools
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from baxter_push.ros import processes
from baxter_push.ros.gazebo.models import BODY_MODELS, FLOOR, MARK_MODELS, Kind, parking_place
from baxter_push.ros.gazebo.robot import ROBOT
from baxter_push.ros.gazebo.room import add_room
from baxter_push.ros.gazebo.sdf import add, inertial, matte, pose, surface, textured
from baxter_push.sim.labs import KINECT, KINECT_SIZE, Lab
from baxter_push.sim.settings import WorldSettings
from baxter_push.task.camera import look_at
from baxter_push.task.geometry import Box, Camera
from baxter_push.task.palette import CAMERA_HOUSING, GAZEBO_FLOOR, TABLE_LEG, Rgb
from baxter_push.task.scene import Role

CAMERA = "push_camera"
DEPTH_CAMERA = "kinect"

# Lengths are in metres.
_MARK_HEIGHT = 0.0004  # Of its top above the table.
_TABLE_PAST_SURFACE = ((-0.25, 0.25), (-0.3, 0.2))  # In x and in y.
_TABLE_THICKNESS = 0.03
_LEG_SIDE = 0.04
_LEG_INSETS = np.array([0.05, -0.05])
_FLOOR_SLAB = Box((0, 1.0, FLOOR - 0.05), (8, 8, 0.1))
_FLOOR_FRICTION = 1.0
_CUBE_MASS = 0.05  # Kilograms.
_CUBE_FRICTION = 2.0  # No less than the table's or the tool's, so that theirs count.
_CUBE_CONTACTS = 4  # The most between a cube and one other thing.
_HOUSING = Box((-0.02, 0, 0), (0.03, 0.09, 0.03))  # Behind the lens.
_NEAR_CLIP = 0.2
_FAR_CLIPS = {"camera": 2.5, "depth": 5.0}
_SUN_SPECULAR = 0.1
_WOOD = textured("Gazebo/Wood")
_GAZEBO_R_OPTICAL = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])  # Gazebo's cameras look along +x.


def world_file(settings: WorldSettings, lab: Lab, plugin: dict[str, str]) -> ElementTree.ElementTree[Element]:
    """The whole world but for the robot, with every body and mark parked.

    Args:
        settings: Gives the geometry, the table's friction and the room.
        lab: Gives the camera, light, colours and clutter.
        plugin: The lock-step plugin's ``file``, and the names of its ROS ``node`` and ``service``.
    """
    tree = ElementTree.parse(processes.share("worlds", "push.world"))
    world = tree.findall("world")[0]
    geometry = settings.task
    _add_light(world, lab)
    lock_step = {"robot": ROBOT, "node": plugin["node"], "service": plugin["service"]}
    add(world, "plugin", lock_step, name="lock_step", filename=plugin["file"])

    _add_furniture(world, settings, lab)
    mark_size = (geometry.target, geometry.target, 2 * _MARK_HEIGHT)
    for name in MARK_MODELS:
        _add_fixture(world, name, Box(parking_place(name), mark_size), matte(lab.palette.target))
    for i, (box, colour) in enumerate(lab.clutter):
        _add_fixture(world, f"clutter_{i}", box, matte(colour))
    for kind, names in BODY_MODELS.items():
        colours = [lab.palette[kind.colour]]
        if kind.role == Role.OBSTACLE:
            colours += settings.palette.obstacles[1:]
        for name, colour in zip(names, itertools.cycle(colours)):
            _add_body(world, name, kind, geometry.cube, colour)
    add_room(world, settings.room.condition)

    _add_sensor(world, CAMERA, "camera", lab.camera, lab.optical_R_table, lab.size)
    _add_sensor(world, DEPTH_CAMERA, "depth", KINECT, look_at(KINECT.position, KINECT.aim), KINECT_SIZE)
    return tree


def _add_light(world: Element, lab: Lab) -> None:
    add(world.findall("scene")[0], "ambient", [lab.ambient, lab.ambient, lab.ambient, 1])
    sun = {
        "direction": np.negative(lab.light),
        "diffuse": [*lab.light_colour, 1],
        "specular": [_SUN_SPECULAR, _SUN_SPECULAR, _SUN_SPECULAR, 1],
        "cast_shadows": False,
    }
    add(world, "light", sun, name="sun", type="directional")


def _add_furniture(world: Element, settings: WorldSettings, lab: Lab) -> None:
    """The table, the floor and the table's legs."""
    xs, ys = np.add([settings.task.surface_x, settings.task.surface_y], _TABLE_PAST_SURFACE)
    top = Box.spanning(tuple(xs), tuple(ys), (-_TABLE_THICKNESS, 0.0))
    material = _WOOD if lab.wooden or settings.room.condition == "marked" else matte(lab.palette.table)
    _add_fixture(world, "table", top, material, settings.physics.table_friction)
    _add_fixture(world, "floor", _FLOOR_SLAB, matte(GAZEBO_FLOOR), _FLOOR_FRICTION)
    leg_length = -FLOOR - _TABLE_THICKNESS
    for i, (x, y) in enumerate(itertools.product(xs + _LEG_INSETS, ys + _LEG_INSETS)):
        leg = Box((x, y, FLOOR + leg_length / 2), (_LEG_SIDE, _LEG_SIDE, leg_length))
        _add_fixture(world, f"leg_{i}", leg, matte(TABLE_LEG))


def _add_fixture(world: Element, name: str, box: Box, material: dict[str, Any], friction: float | None = None) -> None:
    """A box that physics does not move. Without a ``friction`` it is only seen."""
    model = add(world, "model", {"static": True, "pose": pose(box.centre)}, name=name)
    link = add(model, "link", name="link")
    shape = {"box": {"size": box.size}}
    add(link, "visual", {"geometry": shape, "material": material}, name="visual")
    if friction:
        add(link, "collision", {"geometry": shape, "surface": surface(friction)}, name="collision")


def _add_body(world: Element, name: str, kind: Kind, side: float, colour: Rgb) -> None:
    """A parked cube, or a cylinder of the same width and height."""
    shape: dict[str, Any] = {"box": {"size": (side, side, side)}}
    if kind.round:
        shape = {"cylinder": {"radius": side / 2, "length": side}}
    centre = np.add(parking_place(name), (0, 0, side / 2))
    inertia = np.eye(3) * _CUBE_MASS * side**2 / 6
    model = add(world, "model", {"pose": pose(centre)}, name=name)
    link = add(model, "link", {"inertial": inertial(_CUBE_MASS, (0, 0, 0), inertia)}, name="link")
    add(link, "visual", {"geometry": shape, "material": matte(colour)}, name="visual")
    collision = {"geometry": shape, "surface": surface(_CUBE_FRICTION), "max_contacts": _CUBE_CONTACTS}
    add(link, "collision", collision, name="collision")


def _add_sensor(
    world: Element, name: str, kind: str, camera: Camera, optical_R_table: np.ndarray, size: tuple[int, int]
) -> None:
    """A camera, of Gazebo's ``kind``, that renders only when it is asked to."""
    placed = pose(camera.position, (_GAZEBO_R_OPTICAL @ optical_R_table).T)
    model = add(world, "model", {"static": True, "pose": placed}, name=name)
    link = add(model, "link", name="link")
    housing = {
        "pose": pose(_HOUSING.centre),
        "geometry": {"box": {"size": _HOUSING.size}},
        "material": matte(CAMERA_HOUSING),
    }
    add(link, "visual", housing, name="visual")
    width, height = size
    lens = {
        "horizontal_fov": 2 * np.arctan(np.tan(np.radians(camera.field_of_view) / 2) * width / height),
        "image": {"width": width, "height": height, "format": "R8G8B8", "anti_aliasing": 0},
        "clip": {"near": _NEAR_CLIP, "far": _FAR_CLIPS[kind]},
    }
    add(link, "sensor", {"always_on": False, "camera": lens}, name=name, type=kind)
