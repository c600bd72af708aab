"""Pinhole cameras as 3x4 matrices from the table frame to pixels.

Pixel (0, 0) is the centre of the top left pixel, as in OpenCV. Optical axes are x right, y down, z forward.
Every function takes leading batch dimensions.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from baxter_push.task.geometry import PICTURE_SIZE, Camera


def look_at(position: ArrayLike, aim: ArrayLike, roll: ArrayLike = 0.0) -> np.ndarray:
    """The rotation ``optical_R_table`` (..., 3, 3); ``roll`` in radians."""
    forward = np.subtract(aim, position, dtype=float)
    forward /= np.linalg.norm(forward, axis=-1, keepdims=True)
    right = np.cross(forward, [0.0, 0.0, 1.0])
    right /= np.linalg.norm(right, axis=-1, keepdims=True)
    down = np.cross(forward, right)
    cos, sin = np.cos(roll)[..., None], np.sin(roll)[..., None]
    return np.stack([cos * right + sin * down, cos * down - sin * right, forward], axis=-2)


def intrinsics(field_of_view: ArrayLike, width: int = PICTURE_SIZE, height: int = PICTURE_SIZE) -> np.ndarray:
    """The camera matrix (..., 3, 3) for a vertical field of view in degrees."""
    focal = height / 2 / np.tan(np.radians(field_of_view) / 2)
    matrix = np.zeros((*np.shape(focal), 3, 3))
    matrix[..., 0, 0] = matrix[..., 1, 1] = focal
    matrix[..., 2] = (width - 1) / 2, (height - 1) / 2, 1
    return matrix


def compose(matrix: np.ndarray, optical_R_table: np.ndarray, position: ArrayLike) -> np.ndarray:
    shift = -optical_R_table @ np.asarray(position)[..., None]
    return matrix @ np.concatenate([optical_R_table, shift], axis=-1)


def projection_of(camera: Camera, width: int = PICTURE_SIZE, height: int = PICTURE_SIZE) -> np.ndarray:
    rotation = look_at(camera.position, camera.aim)
    return compose(intrinsics(camera.field_of_view, width, height), rotation, camera.position)


def position_of(projection: np.ndarray) -> np.ndarray:
    return -np.linalg.solve(projection[..., :3], projection[..., 3:])[..., 0]


def plane_to_pixels(projection: np.ndarray, height: float) -> np.ndarray:
    """The homography (..., 3, 3) from (x, y) on the level plane at ``height`` to pixels."""
    origin = projection[..., 2:3] * height + projection[..., 3:]
    return np.concatenate([projection[..., :2], origin], axis=-1)


def transform(matrix: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Apply a homography to points (..., n, 2), or a projection to points (..., n, 3)."""
    mapped = points @ np.swapaxes(matrix[..., :-1], -1, -2) + matrix[..., None, :, -1]
    return mapped[..., :2] / mapped[..., 2:]


def aligning_homography(source: np.ndarray, wanted: np.ndarray, height: float) -> np.ndarray:
    """From pixels of the ``source`` camera to those of ``wanted``, exact on the plane at ``height``."""
    return plane_to_pixels(wanted, height) @ np.linalg.inv(plane_to_pixels(source, height))


def rays(matrix: np.ndarray, width: int, height: int) -> np.ndarray:
    """Each pixel's direction (height, width, 3) in the optical frame, with z = 1."""
    x, y = np.meshgrid(
        (np.arange(width) - matrix[0, 2]) / matrix[0, 0], (np.arange(height) - matrix[1, 2]) / matrix[1, 1]
    )
    return np.stack([x, y, np.ones_like(x)], axis=-1).astype(np.float32)
