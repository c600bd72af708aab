"""Refining a cube's pose by ICP against its model, which brings in the sides."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np
import open3d

from baxter_push.perception.squares import into_square
from baxter_push.perception.table import open3d_cloud

_registration = open3d.pipelines.registration
_GRID = 24
_MOST_POINTS = 500
_FITNESS = 0.5
_MOST_SHIFT, _MOST_TURN = 0.08, 0.15  # In sides, and in radians.


@lru_cache(maxsize=4)
def _model(side: float) -> open3d.geometry.PointCloud:
    """The top and four sides, with the origin at the middle of the top."""
    u, v = (grid.ravel() for grid in np.meshgrid(*[np.linspace(-side / 2, side / 2, _GRID)] * 2))
    edge, down = np.full_like(u, side / 2), v - side / 2
    faces = [(u, v, 0 * u), (edge, u, down), (-edge, u, down), (u, edge, down), (u, -edge, down)]
    return open3d_cloud(np.vstack([np.column_stack(face) for face in faces]))


def refine(points: np.ndarray, pose: np.ndarray, top: float, side: float) -> np.ndarray | None:
    """A better (x, y, yaw), or None if the points round ``pose`` do not lie on a cube.

    ICP cannot find a box's rotation from afar, and can slide along faces that it sees edge-on. So it starts from
    the fitted square, and is believed only while it stays near it.
    """
    local = np.column_stack([into_square(points, pose), points[:, 2] - top])
    local = local[(np.abs(local[:, :2]).max(axis=1) < 0.58 * side) & (np.abs(local[:, 2] + 0.3 * side) < 0.45 * side)]
    seen = open3d_cloud(local[:: 1 + len(local) // _MOST_POINTS])
    stop = _registration.ICPConvergenceCriteria(max_iteration=6)
    result = _registration.registration_icp(seen, _model(side), 0.09 * side, criteria=stop)
    if result.fitness < _FITNESS:
        return None
    seen_T_model = np.linalg.inv(result.transformation)
    (dx, dy), turn = seen_T_model[:2, 3], math.atan2(seen_T_model[1, 0], seen_T_model[0, 0])
    if math.hypot(dx, dy) > _MOST_SHIFT * side or abs(turn) > _MOST_TURN:
        return pose
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    return pose + np.array([cos * dx - sin * dy, sin * dx + cos * dy, turn])
