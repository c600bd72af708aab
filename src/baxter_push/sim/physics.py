"""Moving the tool through a batch of scenes.

Objects and distractors are cubes, which the tool pushes. Obstacles are fixed, so any touch is a collision.
"""

from __future__ import annotations

import math

import numpy as np

from baxter_push.compiled import inline_kernel, kernel
from baxter_push.sim.contacts import CONTACT, MOTION, SQUARE_MEAN_RADIUS, find_contacts, resolve
from baxter_push.sim.settings import Physics
from baxter_push.task.geometry import Geometry
from baxter_push.task.scene import MAX_BODIES, Record, Role, bodies_of
from baxter_push.task.shapes import FAR, gap, obstacle_gap, place_fork, tool_gap

GRAVITY = 9.81  # m/s^2.
_SUB_STEP = 0.00126  # The most that the tool moves at once, in metres: just over an eighth of a push.
_REACH = 2 * _SUB_STEP  # The most that a gap can close in one sub-step.
_MAX_CONTACTS = 48  # In one scene at once.
_TOOL = MAX_BODIES  # The tool's index among the motions. A body's is its slot.


class Pusher:
    """The built-in physics.

    Args:
        geometry: Gives the tool's shape.
        physics: Friction and speed.
    """

    def __init__(self, geometry: Geometry, physics: Physics) -> None:
        self._parts = bodies_of(*geometry.tool_parts.values())
        self._friction = physics.tool_friction
        self._coasting = physics.push_speed**2 / (2 * GRAVITY * physics.table_friction)

    def push(self, scenes: np.ndarray, moves: np.ndarray, coast: bool = True) -> np.ndarray:
        """Move each tool in a straight line, keeping its heading, and with it whatever it pushes.

        Args:
            scenes: Shape (n,), changed in place.
            moves: In metres in the table frame, shape (n, 2).
            coast: Whether the tool then stops, so that what it was pushing slides on.

        Returns:
            Whether an obstacle was touched on the way, shape (n,).
        """
        coasting = self._coasting if coast else 0.0
        return _push_all(scenes, np.asarray(moves, float), self._parts, self._friction, coasting)


@kernel
def _push_all(scenes: np.ndarray, moves: np.ndarray, parts: np.ndarray, friction: float, coasting: float) -> np.ndarray:
    touched = np.zeros(len(scenes), np.bool_)
    contacts = np.empty(_MAX_CONTACTS, CONTACT)
    motions = np.zeros(_TOOL + 1, MOTION)
    slots = np.empty(MAX_BODIES, np.int64)
    fork = parts.copy()
    for i in range(len(scenes)):
        scene = scenes[i]
        cubes = slots[: _list_cubes(scene, slots)]
        dx, dy = moves[i]
        end_x = scene.tool.x + dx
        end_y = scene.tool.y + dy
        length = math.hypot(dx, dy)
        steps = max(1, math.ceil(length / _SUB_STEP))
        slides = math.ceil(coasting / _SUB_STEP) if length > 0 else 0
        if min(_free_way(scene, cubes, parts), obstacle_gap(scene, parts)) > length:  # Nothing is in reach.
            steps = 0
            slides = 0

        room = 0.0  # A lower bound, so that obstacles are measured only when they could be in reach.
        for step in range(steps + slides):
            if step < steps:
                _prepare(scene, cubes, motions, dx / steps, dy / steps, 0.0)
            elif step == steps:
                _prepare(scene, cubes, motions, 0.0, 0.0, coasting / slides / (length / steps))
            else:
                _prepare(scene, cubes, motions, 0.0, 0.0, 1.0)
            place_fork(parts, scene.tool, fork)
            _sub_step(scene, cubes, fork, contacts, motions, friction)
            room -= _REACH
            if room <= 0:
                room = obstacle_gap(scene, parts)
                touched[i] |= room <= 0
        scene.tool.x = end_x
        scene.tool.y = end_y
    return touched


@kernel
def _list_cubes(scene: Record, slots: np.ndarray) -> int:
    """Write the slots of the bodies that can be pushed into ``slots``, and return how many there are."""
    count = 0
    for slot in range(MAX_BODIES):
        role = scene.bodies[slot].role
        if role == Role.OBJECT or role == Role.DISTRACTOR:
            slots[count] = slot
            count += 1
    return count


@kernel
def _free_way(scene: Record, cubes: np.ndarray, parts: np.ndarray) -> float:
    """From the tool to the nearest cube that it can push."""
    nearest = FAR
    for slot in cubes:
        nearest = min(nearest, tool_gap(parts, scene.tool, scene.bodies[slot].solid))
    return nearest


@kernel
def _prepare(scene: Record, cubes: np.ndarray, motions: np.ndarray, dx: float, dy: float, carry: float) -> None:
    """The tool is to move by (dx, dy), and each cube by ``carry`` times its last motion."""
    motions[_TOOL].x = dx
    motions[_TOOL].y = dy
    for slot in cubes:
        motion = motions[slot]
        motion.x *= carry
        motion.y *= carry
        motion.yaw *= carry
        motion.mobility = 1.0
        motion.turn_mobility = 1 / (SQUARE_MEAN_RADIUS * 2 * scene.bodies[slot].solid.half_x) ** 2


@kernel
def _sub_step(
    scene: Record, cubes: np.ndarray, fork: np.ndarray, contacts: np.ndarray, motions: np.ndarray, friction: float
) -> None:
    """Find the contacts, let them change the motions, and then move."""
    count = 0
    for i in range(len(cubes)):
        slot = cubes[i]
        cube = scene.bodies[slot].solid
        for part in fork:
            count = _add_contacts(cube, slot, part, _TOOL, contacts, count)
        for j in range(i):
            count = _add_contacts(cube, slot, scene.bodies[cubes[j]].solid, cubes[j], contacts, count)
    resolve(contacts[:count], motions, friction)
    for slot in cubes:
        cube = scene.bodies[slot].solid
        cube.x += motions[slot].x
        cube.y += motions[slot].y
        cube.yaw += motions[slot].yaw
    scene.tool.x += motions[_TOOL].x
    scene.tool.y += motions[_TOOL].y


@inline_kernel
def _add_contacts(cube: Record, slot: int, other: Record, other_slot: int, contacts: np.ndarray, count: int) -> int:
    if gap(cube, other) > _REACH:
        return count
    count = find_contacts(cube, slot, other, other_slot, _REACH, contacts, count)
    return find_contacts(other, other_slot, cube, slot, _REACH, contacts, count)
