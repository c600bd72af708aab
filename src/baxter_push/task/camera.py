"""Pinhole cameras as 3x4 matrices from the table frame to pixels.

Pixel (0, 0) is the centre of the top left pixel, as in OpenCV. Optical axes are x right, y down, z forward.
A shape that starts with ``...`` may have leading batch dimensions.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from baxter_push.task.geometry import PICTURE_SIZE, Camera


def look_at(position: ArrayLike, aim: ArrayLike, roll: ArrayLike = 0.0) -> np.ndarray:
    """The rotation of a camera that is aimed at a point.

    Args:
        position: Of the camera, shape (..., 3).
        aim: The point, shape (..., 3).
        roll: About the optical axis, in radians, shape (...).

    Returns:
        ``optical_R_table``, shape (..., 3, 3).
    """
    forward = np.subtract(aim, position, dtype=float)
    forward /= np.linalg.norm(forward, axis=-1, keepdims=True)
    right = np.cross(forward, [0.0, 0.0, 1.0])
    right /= np.linalg.norm(right, axis=-1, keepdims=True)
    down = np.cross(forward, right)
    cos = np.cos(roll)[..., None]
    sin = np.sin(roll)[..., None]
    return np.stack([cos * right + sin * down, cos * down - sin * right, forward], axis=-2)


def intrinsics(field_of_view: ArrayLike, width: int = PICTURE_SIZE, height: int = PICTURE_SIZE) -> np.ndarray:
    """The camera matrix, shape (..., 3, 3).

    Args:
        field_of_view: Over the picture's height, in degrees, shape (...).
        width: In pixels.
        height: In pixels.
    """
    focal = height / 2 / np.tan(np.radians(field_of_view) / 2)
    matrix = np.zeros((*np.shape(focal), 3, 3))
    matrix[..., 0, 0] = focal
    matrix[..., 1, 1] = focal
    matrix[..., 2] = ((width - 1) / 2, (height - 1) / 2, 1)
    return matrix


def compose(matrix: np.ndarray, optical_R_table: np.ndarray, position: ArrayLike) -> np.ndarray:
    """A projection, shape (..., 3, 4), from its parts.

    Args:
        matrix: The camera matrix, shape (..., 3, 3).
        optical_R_table: The camera's rotation, shape (..., 3, 3).
        position: Of the camera, shape (..., 3).
    """
    shift = -optical_R_table @ np.asarray(position)[..., None]
    return matrix @ np.concatenate([optical_R_table, shift], axis=-1)


def projection_of(camera: Camera, width: int = PICTURE_SIZE, height: int = PICTURE_SIZE) -> np.ndarray:
    """The projection, shape (3, 4), of a camera as the settings give it.

    Args:
        camera: Its position, aim and field of view.
        width: In pixels.
        height: In pixels.
    """
    rotation = look_at(camera.position, camera.aim)
    return compose(intrinsics(camera.field_of_view, width, height), rotation, camera.position)


def position_of(projection: np.ndarray) -> np.ndarray:
    """Where a camera is, shape (..., 3).

    Args:
        projection: Shape (..., 3, 4).
    """
    return -np.linalg.solve(projection[..., :3], projection[..., 3:])[..., 0]


def plane_to_pixels(projection: np.ndarray, height: float) -> np.ndarray:
    """The homography, shape (..., 3, 3), from (x, y) on a level plane to pixels.

    Args:
        projection: Shape (..., 3, 4).
        height: Of the plane above the table, in metres.
    """
    origin = projection[..., 2:3] * height + projection[..., 3:]
    return np.concatenate([projection[..., :2], origin], axis=-1)


def transform(matrix: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Apply a homography or a projection.

    Args:
        matrix: Shape (..., 3, 3) or (..., 3, 4).
        points: Shape (..., n, 2) for a homography, and (..., n, 3) for a projection.

    Returns:
        Shape (..., n, 2).
    """
    mapped = points @ np.swapaxes(matrix[..., :-1], -1, -2) + matrix[..., None, :, -1]
    return mapped[..., :2] / mapped[..., 2:]


def aligning_homography(source: np.ndarray, wanted: np.ndarray, height: float) -> np.ndarray:
    """The homography, shape (..., 3, 3), from one camera's pixels to another's.

    Args:
        source: The first camera's projection, shape (..., 3, 4).
        wanted: The other's.
        height: Of the level plane on which it is exact, in metres.
    """
    return plane_to_pixels(wanted, height) @ np.linalg.inv(plane_to_pixels(source, height))


def rays(matrix: np.ndarray, width: int, height: int) -> np.ndarray:
    """Each pixel's direction in the optical frame, with z = 1.

    Args:
        matrix: The camera matrix, shape (3, 3).
        width: In pixels.
        height: In pixels.

    Returns:
        Shape (height, width, 3), float32.
    """
    across = (np.arange(width) - matrix[0, 2]) / matrix[0, 0]
    down = (np.arange(height) - matrix[1, 2]) / matrix[1, 1]
    x, y = np.meshgrid(across, down)
    return np.stack([x, y, np.ones_like(x)], axis=-1).astype(np.float32)
