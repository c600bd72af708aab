"""Moving the tool through a batch of scenes. Obstacles are fixed, so any touch is a collision."""

from __future__ import annotations

import math

import numpy as np

from baxter_push.compiled import inline_kernel, kernel
from baxter_push.sim.contacts import CONTACT, MOTION, SQUARE_MEAN_RADIUS, find_contacts, resolve
from baxter_push.sim.settings import Physics
from baxter_push.task.geometry import Geometry
from baxter_push.task.scene import MAX_DISTRACTORS, Record, bodies_of
from baxter_push.task.shapes import gap, obstacle_gap, tool_gap

GRAVITY = 9.81
_SUB_STEP = 0.00126
_REACH = 2 * _SUB_STEP
_MAX_CONTACTS = 48
_TOOL = 1 + MAX_DISTRACTORS  # Its slot among the motions, after the object's and the distractors'.


class Pusher:
    def __init__(self, geometry: Geometry, physics: Physics) -> None:
        self._parts = bodies_of(*geometry.tool_parts.values())
        self._friction = physics.tool_friction
        self._coast = physics.push_speed**2 / (2 * GRAVITY * physics.table_friction)

    def push(self, scenes: np.ndarray, moves: np.ndarray, coast: bool = True) -> np.ndarray:
        """Move each tool by ``moves`` (n, 2), in place; return where an obstacle was touched on the way.

        With ``coast`` the tool then stops, and what it was pushing slides on.
        """
        return _push_all(scenes, np.asarray(moves, float), self._parts, self._friction, self._coast * coast)


@kernel
def _push_all(scenes: np.ndarray, moves: np.ndarray, parts: np.ndarray, friction: float, coast: float) -> np.ndarray:
    touched = np.zeros(len(scenes), np.bool_)
    contacts, motions, placed = np.empty(_MAX_CONTACTS, CONTACT), np.zeros(_TOOL + 1, MOTION), parts.copy()
    for i in range(len(scenes)):
        scene, (dx, dy) = scenes[i], moves[i]
        end_x, end_y, length = scene.tool.x + dx, scene.tool.y + dy, math.hypot(dx, dy)
        steps = max(1, math.ceil(length / _SUB_STEP))
        slides = math.ceil(coast / _SUB_STEP) if length > 0 else 0
        room = 0.0  # A lower bound, so that obstacles are measured only when they could be in reach.
        if min(_free_way(scene, parts), obstacle_gap(scene, parts)) > length:
            steps = slides = 0  # Nothing is in reach.
        for step in range(steps + slides):
            if step < steps:
                _prepare(scene, motions, dx / steps, dy / steps, 0.0)
            else:
                _prepare(scene, motions, 0.0, 0.0, 1.0 if step > steps else coast / slides / (length / steps))
            _sub_step(scene, parts, placed, contacts, motions, friction)
            room -= _REACH
            if room <= 0:
                room = obstacle_gap(scene, parts)
                touched[i] |= room <= 0
        scene.tool.x, scene.tool.y = end_x, end_y
    return touched


@kernel
def _free_way(scene: Record, parts: np.ndarray) -> float:
    """From the tool to the nearest cube that it can push."""
    nearest = tool_gap(parts, scene.tool, scene.object)
    for distractor in scene.distractors[: scene.distractor_count]:
        nearest = min(nearest, tool_gap(parts, scene.tool, distractor))
    return nearest


@inline_kernel
def _cube(scene: Record, slot: int) -> Record:
    return scene.object if slot == 0 else scene.distractors[slot - 1]


@kernel
def _prepare(scene: Record, motions: np.ndarray, dx: float, dy: float, carry: float) -> None:
    """The tool is to move by (dx, dy), and each cube by ``carry`` times its last motion."""
    motions[_TOOL].x, motions[_TOOL].y = dx, dy
    for slot in range(1 + scene.distractor_count):
        motion = motions[slot]
        motion.x, motion.y, motion.yaw = carry * motion.x, carry * motion.y, carry * motion.yaw
        motion.mobility = 1.0
        motion.turn_mobility = 1 / (SQUARE_MEAN_RADIUS * 2 * _cube(scene, slot).half_x) ** 2


@kernel
def _sub_step(
    scene: Record, parts: np.ndarray, placed: np.ndarray, contacts: np.ndarray, motions: np.ndarray, friction: float
) -> None:
    count = 0
    for i in range(len(parts)):
        placed[i].x, placed[i].y = parts[i].x + scene.tool.x, parts[i].y + scene.tool.y
    for slot in range(1 + scene.distractor_count):
        for part in placed:
            count = _between(_cube(scene, slot), slot, part, _TOOL, contacts, count)
        for other in range(slot):
            count = _between(_cube(scene, slot), slot, _cube(scene, other), other, contacts, count)
    resolve(contacts[:count], motions, friction)
    for slot in range(1 + scene.distractor_count):
        cube, motion = _cube(scene, slot), motions[slot]
        cube.x, cube.y, cube.yaw = cube.x + motion.x, cube.y + motion.y, cube.yaw + motion.yaw
    scene.tool.x, scene.tool.y = scene.tool.x + motions[_TOOL].x, scene.tool.y + motions[_TOOL].y


@inline_kernel
def _between(cube: Record, slot: int, other: Record, other_slot: int, contacts: np.ndarray, count: int) -> int:
    if gap(cube, other) > _REACH:
        return count
    count = find_contacts(cube, slot, other, other_slot, _REACH, contacts, count)
    return find_contacts(other, other_slot, cube, slot, _REACH, contacts, count)
