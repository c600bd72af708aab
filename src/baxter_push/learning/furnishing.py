"""Making the scenes that the map encoder is shown more varied than those that the teacher plays."""

from __future__ import annotations

import numpy as np

from baxter_push.compiled import kernel
from baxter_push.task.geometry import Geometry
from baxter_push.task.scene import (
    BODY,
    MAX_DISTRACTORS,
    MAX_OBSTACLES,
    Record,
    Role,
    add_bodies,
    bodies_of,
    distractors_in,
    has_role,
    object_in,
    object_of,
    obstacles_in,
    paper_scenes,
    place,
    target_of,
    xy,
)
from baxter_push.task.shapes import gap, tool_gap

_HALF_SIZE = (0.012, 0.045)  # Metres, of a resized obstacle.
_STRETCH = (1.0, 2.2)
_STRETCHED_SHARE = 0.4
_MOST_HALF_SIZE = 0.06
_ROUND_SHARE = 0.1
_EXTRA_SHARES = (0.6, 0.4, 0.3)  # Of scenes, which are offered one more obstacle. The first is beside the fork.
_BESIDE_FORK = (0.045, 0.085)  # Metres from the tool point.
_SPARSE_SHARE = 0.2  # Of scenes. Without them, a bare table would be taken for a sheet that hides the obstacles.
_MOST_IF_SPARSE = 1
_PAST_SURFACE = (-0.03, 0.03)
_MOVED_TARGET_SHARE = 0.15
_MOVED_CUBE_SHARE = 0.07
_TURNED_CUBE_SHARE = 0.1


def furnished(scenes: np.ndarray, resized: np.ndarray, geometry: Geometry, rng: np.random.Generator) -> np.ndarray:
    """A copy of the scenes with more or fewer obstacles, anywhere, and some cubes and targets moved.

    Args:
        scenes: Of the paper's task, shape (n,).
        resized: Which obstacles get another size, old and new alike: flags of shape (n, MAX_OBSTACLES).
        geometry: The task's.
        rng: The source of every random number.
    """
    count = len(scenes)
    low, high = np.add([geometry.surface_x, geometry.surface_y], _PAST_SURFACE).T
    near_left, far_right = np.transpose([geometry.surface_x, geometry.surface_y])
    scenes = scenes.copy()
    targets = xy(target_of(scenes))
    is_moved = rng.random((count, 1)) < _MOVED_TARGET_SHARE
    place(target_of(scenes), np.where(is_moved, rng.uniform(near_left, far_right, (count, 2)), targets))

    cubes = object_of(scenes).copy()
    is_moved = rng.random((count, 1)) < _MOVED_CUBE_SHARE
    place(cubes, np.where(is_moved, rng.uniform(near_left, far_right, (count, 2)), xy(cubes)))
    cubes["yaw"] = np.where(rng.random(count) < _TURNED_CUBE_SHARE, rng.uniform(0, np.pi, count), cubes["yaw"])

    extras = rng.uniform(low, high, (count, len(_EXTRA_SHARES), 2))
    bearings = rng.uniform(0, 2 * np.pi, count)
    distances = rng.uniform(*_BESIDE_FORK, (count, 1))
    extras[:, 0] = xy(scenes["tool"]) + distances * np.column_stack([np.cos(bearings), np.sin(bearings)])
    offered = rng.random(extras.shape[:2]) < _EXTRA_SHARES

    obstacles = _sizes(resized, geometry, rng)
    distractors = np.zeros((count, MAX_DISTRACTORS), BODY)
    parts = bodies_of(*geometry.tool_parts.values())
    counts = _fit(scenes, cubes, obstacles, distractors, resized, extras, offered, parts)
    few = np.minimum(counts, rng.integers(_MOST_IF_SPARSE + 1, size=count))
    counts = np.where(rng.random(count) < _SPARSE_SHARE, few, counts)
    result = paper_scenes(xy(scenes["tool"]), object_of(scenes), xy(target_of(scenes)))
    add_bodies(result, Role.OBSTACLE, obstacles, counts)
    add_bodies(result, Role.DISTRACTOR, distractors, has_role(scenes, Role.DISTRACTOR).sum(axis=1))
    return result


def _sizes(resized: np.ndarray, geometry: Geometry, rng: np.random.Generator) -> np.ndarray:
    """An obstacle for each flag, so far at no place: a cube, or one of any size where it is set."""
    shape = resized.shape
    obstacles = np.zeros(shape, BODY)
    halves = rng.uniform(*_HALF_SIZE, shape)
    is_round = resized & (rng.random(shape) < _ROUND_SHARE)
    obstacles["round"] = is_round
    is_stretched = ~is_round & (rng.random(shape) < _STRETCHED_SHARE)
    stretch = np.where(is_stretched, np.sqrt(rng.uniform(*_STRETCH, shape)), 1)
    obstacles["half_x"] = np.where(resized, np.minimum(halves * stretch, _MOST_HALF_SIZE), geometry.cube / 2)
    obstacles["half_y"] = np.where(resized, halves / stretch, geometry.cube / 2)
    obstacles["top"] = geometry.cube
    obstacles["yaw"] = rng.uniform(0, 2 * np.pi, shape)
    return obstacles


@kernel
def _fit(
    scenes: np.ndarray,
    cubes: np.ndarray,
    obstacles: np.ndarray,
    distractors: np.ndarray,
    resized: np.ndarray,
    extras: np.ndarray,
    offered: np.ndarray,
    parts: np.ndarray,
) -> np.ndarray:
    """Keep each change that has room. Fill ``obstacles`` and ``distractors``, and count each scene's obstacles."""
    counts = np.zeros(len(scenes), np.int64)
    for i in range(len(scenes)):
        scene = scenes[i]
        wanted = obstacles[i].copy()
        kept = obstacles[i]
        count = len(obstacles_in(scene))
        for slot, body in enumerate(obstacles_in(scene)):
            kept[slot] = body
        for slot, body in enumerate(distractors_in(scene)):
            distractors[i, slot] = body
        if _is_clear(cubes[i], scene, kept[:count], -1, parts):
            cube = object_in(scene)
            cube.x = cubes[i].x
            cube.y = cubes[i].y
            cube.yaw = cubes[i].yaw
        for slot in range(count):
            wanted[slot].x = kept[slot].x
            wanted[slot].y = kept[slot].y
            if resized[i, slot] and _has_room(wanted[slot], scene, kept[:count], slot, parts):
                kept[slot] = wanted[slot]
        for extra in range(offered.shape[1]):
            if not offered[i, extra] or count == MAX_OBSTACLES - 1:  # The last slot is kept for an impostor.
                continue
            wanted[count].x = extras[i, extra, 0]
            wanted[count].y = extras[i, extra, 1]
            if _has_room(wanted[count], scene, kept[:count], -1, parts):
                kept[count] = wanted[count]
                count += 1
        counts[i] = count
    return counts


@kernel
def _has_room(body: Record, scene: Record, obstacles: np.ndarray, own_slot: int, parts: np.ndarray) -> bool:
    return gap(body, object_in(scene)) > 0 and _is_clear(body, scene, obstacles, own_slot, parts)


@kernel
def _is_clear(body: Record, scene: Record, obstacles: np.ndarray, own_slot: int, parts: np.ndarray) -> bool:
    """Of the fork, the distractors, and the obstacles but for the one in ``own_slot``."""
    clear = tool_gap(parts, scene.tool, body) > 0
    for slot in range(len(obstacles)):
        clear &= slot == own_slot or gap(body, obstacles[slot]) > 0
    for distractor in distractors_in(scene):
        clear &= gap(body, distractor) > 0
    return clear
