"""Coloured point clouds."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np


class Cloud(NamedTuple):
    """Valid points only, in metres, in the sensor's frame."""

    points: np.ndarray  # (n, 3) float32
    colours: np.ndarray  # (n, 3) RGB uint8


def valid_cloud(points: np.ndarray, colours: np.ndarray) -> Cloud:
    """Those of the ``points`` (..., 3) that hold a reading, with their ``colours``."""
    points = points.reshape(-1, 3)
    valid = np.isfinite(points @ np.ones(3, points.dtype)) & (points[:, 2] != 0)
    return Cloud(points[valid].astype(np.float32), colours.reshape(-1, 3)[valid])
