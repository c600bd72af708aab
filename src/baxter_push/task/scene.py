"""A scene as a NumPy record, so that a batch is one array and kernels read fields by name."""

from __future__ import annotations

from typing import Any, Sequence

import numpy as np

from baxter_push.compiled import inline_kernel
from baxter_push.task.geometry import Box, Geometry

MAX_OBSTACLES = 8
MAX_DISTRACTORS = 2

POINT = np.dtype([("x", "f4"), ("y", "f4")])
# An upright box or, if `round`, a cylinder of radius `half_x`.
BODY = np.dtype([(name, "f4") for name in ("x", "y", "yaw", "half_x", "half_y", "bottom", "top", "round")])
SCENE = np.dtype(
    [
        ("tool", POINT),
        ("target", POINT),
        ("object", BODY),
        ("obstacle_count", "i4"),
        ("distractor_count", "i4"),
        ("obstacles", BODY, (MAX_OBSTACLES,)),
        ("distractors", BODY, (MAX_DISTRACTORS,)),
    ]
)

# One element of an array of POINT, BODY, SCENE or the like. Numba gives it attributes that no stub describes.
Record = Any


def xy(records: Record) -> np.ndarray:
    """The positions (..., 2) of points or bodies."""
    return np.stack([records["x"], records["y"]], axis=-1)


def place(records: Record, positions: Any) -> None:
    records["x"], records["y"] = np.moveaxis(np.asarray(positions), -1, 0)


def tool_poses(scenes: np.ndarray) -> np.ndarray:
    """The tool's (x, y, heading) in each scene, shape (n, 3)."""
    tool = scenes["tool"]
    return np.stack([tool["x"], tool["y"], np.zeros_like(tool["x"])], axis=-1)


def cube_body(x: float, y: float, yaw: float, side: float) -> tuple[float, ...]:
    return x, y, yaw, side / 2, side / 2, 0.0, side, 0.0


def bodies_of(*boxes: Box) -> np.ndarray:
    rows = [(x, y, 0, dx / 2, dy / 2, z - dz / 2, z + dz / 2, 0) for (x, y, z), (dx, dy, dz) in boxes]
    return np.array(rows, BODY)


def obstacles_of(scene: Record) -> np.ndarray:
    return scene["obstacles"][: scene["obstacle_count"]]


def distractors_of(scene: Record) -> np.ndarray:
    return scene["distractors"][: scene["distractor_count"]]


def obstacle_mask(scenes: np.ndarray) -> np.ndarray:
    """Which obstacle slots (n, 8) are in use."""
    return np.arange(MAX_OBSTACLES) < scenes["obstacle_count"][:, None]


def object_of(scenes: Record) -> Record:
    """A view of the cube that the paper's task pushes, in one scene or in each of a batch."""
    return scenes["object"]


def target_of(scenes: Record) -> Record:
    """A view of that cube's goal."""
    return scenes["target"]


def obstacle_positions(scenes: np.ndarray) -> np.ndarray:
    """The positions (m, 2) of every obstacle in a batch."""
    return xy(scenes["obstacles"])[obstacle_mask(scenes)]


@inline_kernel
def obstacles_in(scene: Record) -> np.ndarray:
    """``obstacles_of``, for kernels."""
    return scene.obstacles[: scene.obstacle_count]


def new_scene(tool: Any, cube: Any, target: Any, obstacles: Sequence[Any] = ()) -> np.ndarray:
    """A scene of the paper's task, shape (1,), from the tool's (x, y), a body, the target's (x, y) and bodies."""
    scenes = np.zeros(1, SCENE)
    place(scenes["tool"], tool)
    place(scenes["target"], target)
    scenes["object"] = cube
    scenes["obstacle_count"] = len(obstacles)
    obstacles_of(scenes[0])[:] = list(obstacles)
    return scenes


def loaded_scene(tool: np.ndarray, geometry: Geometry) -> np.ndarray:
    """A scene, shape (1,), with nothing but the cube, which is in the fork at ``tool``."""
    return new_scene(tool[:2], cube_body(tool[0], tool[1], 0.0, geometry.cube), (0.0, 0.0))


def warp_scenes(scenes: np.ndarray, move: Any) -> np.ndarray:
    """A copy with every position, the tool's and the goals' too, put through ``move``: (n, m, 2) to (n, m, 2)."""
    warped = scenes.copy()
    for name in ("tool", "object", "target", "obstacles", "distractors"):
        points = xy(scenes[name])
        place(warped[name], move(points.reshape(len(scenes), -1, 2)).reshape(points.shape))
    return warped
