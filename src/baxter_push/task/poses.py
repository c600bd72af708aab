"""A scene of the paper's task as plain arrays, for people who write their own reward or read ``info``."""

from __future__ import annotations

from typing import Any, Dict

import numpy as np

from baxter_push.compiled import kernel
from baxter_push.task.scene import MAX_OBSTACLES, object_in, obstacles_in, target_in

Poses = Dict[str, Any]


def poses_of(scenes: np.ndarray) -> Poses:
    """Where everything is, in metres and radians, in the table frame.

    Args:
        scenes: A batch of n.

    Returns:
        ``tool`` (n, 3) as x, y and heading; ``object`` (n, 3) as x, y and yaw; ``target`` (n, 2); ``obstacles``
        (n, 8, 3); and ``obstacle_count`` (n,), past which the rows of ``obstacles`` are 0.
    """
    tools, cubes, targets, obstacles, counts = _gather(scenes)
    return {
        "tool": tools,
        "object": cubes,
        "target": targets,
        "obstacles": obstacles,
        "obstacle_count": counts,
    }


def row_of(batch: Poses, row: int) -> Poses:
    """One scene's part of a ``batch`` of poses."""
    return {name: values[row] for name, values in batch.items()}


@kernel
def _gather(scenes: np.ndarray) -> tuple[np.ndarray, ...]:
    tools = np.empty((len(scenes), 3), np.float32)
    cubes = np.empty((len(scenes), 3), np.float32)
    targets = np.empty((len(scenes), 2), np.float32)
    obstacles = np.zeros((len(scenes), MAX_OBSTACLES, 3), np.float32)
    counts = np.zeros(len(scenes), np.int64)
    for row in range(len(scenes)):
        tool = scenes[row].tool
        cube = object_in(scenes[row])
        target = target_in(scenes[row])
        tools[row] = tool.x, tool.y, tool.heading
        cubes[row] = cube.x, cube.y, cube.yaw
        targets[row] = target.x, target.y
        for obstacle in obstacles_in(scenes[row]):
            obstacles[row, counts[row]] = obstacle.x, obstacle.y, obstacle.yaw
            counts[row] += 1
    return tools, cubes, targets, obstacles, counts
