"""A scene as a NumPy record, so that a batch is one array and kernels read fields by name."""

from __future__ import annotations

from typing import Any

import numpy as np

from baxter_push.task.geometry import Box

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
