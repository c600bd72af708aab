"""A scene of the paper's task as plain arrays, for people who write their own reward or read ``info``."""

from __future__ import annotations

from typing import Any, Dict

import numpy as np

from baxter_push.compiled import kernel
from baxter_push.task.scene import MAX_OBSTACLES, object_of, obstacles_in, target_of, tool_poses

Poses = Dict[str, Any]


def poses_of(scenes: np.ndarray) -> Poses:
    """Where everything is, in metres and radians, in the table frame.

    Args:
        scenes: A batch of n.

    Returns:
        ``tool`` (n, 3) as x, y and heading; ``object`` (n, 3) as x, y and yaw; ``target`` (n, 2); ``obstacles``
        (n, 8, 3); and ``obstacle_count`` (n,), past which the rows of ``obstacles`` are 0.
    """
    cubes, targets, obstacles, counts = _gather(scenes, object_of(scenes), target_of(scenes))
    return {
        "tool": tool_poses(scenes),
        "object": cubes,
        "target": targets,
        "obstacles": obstacles,
        "obstacle_count": counts,
    }


def row_of(batch: Poses, row: int) -> Poses:
    """One scene's part of a ``batch`` of poses."""
    return {name: values[row] for name, values in batch.items()}


@kernel
def _gather(scenes: np.ndarray, objects: np.ndarray, goals: np.ndarray) -> tuple[np.ndarray, ...]:
    cubes = np.empty((len(scenes), 3), np.float32)
    targets = np.empty((len(scenes), 2), np.float32)
    obstacles = np.zeros((len(scenes), MAX_OBSTACLES, 3), np.float32)
    counts = np.zeros(len(scenes), np.int64)
    for row in range(len(scenes)):
        cubes[row] = objects[row].x, objects[row].y, objects[row].yaw
        targets[row] = goals[row].x, goals[row].y
        for obstacle in obstacles_in(scenes[row]):
            obstacles[row, counts[row]] = obstacle.x, obstacle.y, obstacle.yaw
            counts[row] += 1
    return cubes, targets, obstacles, counts
