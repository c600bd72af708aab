"""Coloured point clouds, and the geometry that every step of the cube finder does on their points."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

SAMPLE_SIZE = 3000  # Points that are enough to fit a surface to.


class Cloud(NamedTuple):
    """Valid points only, in metres, in the sensor's frame."""

    points: np.ndarray  # (n, 3) float32
    colours: np.ndarray  # (n, 3) RGB uint8


def valid_cloud(points: np.ndarray, colours: np.ndarray) -> Cloud:
    """Make a cloud of the points that hold a reading.

    Args:
        points: Shape (..., 3), in metres. One that is not finite, or has no depth, is dropped.
        colours: RGB uint8, of the same shape.
    """
    points = points.reshape(-1, 3)
    sums = points @ np.ones(3, points.dtype)  # Several times quicker than testing each coordinate.
    valid = np.isfinite(sums) & (points[:, 2] != 0)
    return Cloud(points[valid].astype(np.float32), colours.reshape(-1, 3)[valid])


def sample(points: np.ndarray, count: int = SAMPLE_SIZE) -> np.ndarray:
    """Draw some of the points, with replacement. The same points always give the same sample.

    Args:
        points: Shape (n, 3).
        count: How many to draw.

    Returns:
        Shape (count, 3), in double precision.
    """
    chosen = np.random.default_rng(0).integers(len(points), size=count)
    return points[chosen].astype(float)


def crossings(points: np.ndarray, sensor: np.ndarray, height: float) -> np.ndarray:
    """Find where the ray to each point crosses a level plane.

    Args:
        points: Shape (n, 3), in the table frame.
        sensor: The (x, y, z) at which the rays start.
        height: Of the plane, in metres.

    Returns:
        Shape (n, 2).
    """
    sensor = sensor.astype(points.dtype)
    share_of_ray = (sensor[2] - height) / (sensor[2] - points[:, 2])
    return sensor[:2] + (points[:, :2] - sensor[:2]) * share_of_ray[:, None]


def without_depth_offset(points: np.ndarray, offset: float) -> np.ndarray:
    """Bring each point nearer along its ray.

    Args:
        points: Shape (n, 3), in the sensor's frame.
        offset: How much too far the sensor reads, in metres.
    """
    return points * (1 - points.dtype.type(offset) / points[:, 2:])
