"""Refining a cube's pose by ICP against its model, which brings in the sides."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np
import open3d

from baxter_push.perception.squares import into_square

_MODEL_POINTS_PER_EDGE = 24
_MOST_POINTS = 500  # About this many of the seen points are matched.
_ITERATIONS = 6
_LEAST_FITNESS = 0.5  # The share of the seen points that must find a match.
_MOST_TURN = 0.15  # Radians.

# Lengths are in cube sides.
_MOST_SHIFT = 0.08
_MATCH_DISTANCE = 0.09
_CROP_HALF_WIDTH = 0.58
_CROP_HALF_HEIGHT = 0.45
_CROP_DEPTH = 0.3  # Of the crop's centre below the top, which leaves the table out.


def open3d_cloud(points: np.ndarray) -> open3d.geometry.PointCloud:
    """Copy points to Open3D.

    Args:
        points: Shape (n, 3).
    """
    return open3d.geometry.PointCloud(open3d.utility.Vector3dVector(np.ascontiguousarray(points, float)))


@lru_cache(maxsize=4)
def _model(side: float) -> open3d.geometry.PointCloud:
    """The top and four sides, with the origin at the middle of the top."""
    ticks = np.linspace(-side / 2, side / 2, _MODEL_POINTS_PER_EDGE)
    u, v = np.reshape(np.meshgrid(ticks, ticks), (2, -1))
    edge = np.full_like(u, side / 2)
    down = v - side / 2
    faces = [(u, v, np.zeros_like(u)), (edge, u, down), (-edge, u, down), (u, edge, down), (u, -edge, down)]
    return open3d_cloud(np.vstack([np.column_stack(face) for face in faces]))


def refine(points: np.ndarray, pose: np.ndarray, top: float, side: float) -> np.ndarray | None:
    """Improve a cube's pose.

    ICP cannot find a box's rotation from afar, and can slide along faces that it sees edge-on. So it starts from
    the fitted square, and is believed only while it stays near it.

    Args:
        points: Shape (n, 3), in the table frame.
        pose: The (x, y, yaw) of the square that was fitted to the top.
        top: The top's height, in metres.
        side: Of the cube, in metres.

    Returns:
        A better (x, y, yaw), or None if the points round ``pose`` do not lie on a cube.
    """
    local = np.column_stack([into_square(points, pose), points[:, 2] - top])
    over_cube = np.abs(local[:, :2]).max(axis=1) < _CROP_HALF_WIDTH * side
    level_with_cube = np.abs(local[:, 2] + _CROP_DEPTH * side) < _CROP_HALF_HEIGHT * side
    local = local[over_cube & level_with_cube]
    seen = open3d_cloud(local[:: 1 + len(local) // _MOST_POINTS])

    registration = open3d.pipelines.registration
    criteria = registration.ICPConvergenceCriteria(max_iteration=_ITERATIONS)
    result = registration.registration_icp(seen, _model(side), _MATCH_DISTANCE * side, criteria=criteria)
    if result.fitness < _LEAST_FITNESS:
        return None

    seen_T_model = np.linalg.inv(result.transformation)
    dx, dy = seen_T_model[:2, 3]
    turn = math.atan2(seen_T_model[1, 0], seen_T_model[0, 0])
    if math.hypot(dx, dy) > _MOST_SHIFT * side or abs(turn) > _MOST_TURN:
        return pose
    cos = math.cos(pose[2])
    sin = math.sin(pose[2])
    return pose + np.array([cos * dx - sin * dy, sin * dx + cos * dy, turn])
