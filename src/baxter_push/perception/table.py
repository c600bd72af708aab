"""The table's frame: finding it in a cloud, and bringing points into it."""

from __future__ import annotations

import numpy as np

from baxter_push.errors import InputError
from baxter_push.perception.clouds import SAMPLE_SIZE, sample

_FEWEST_POINTS = 500
_NEAREST = 0.1  # Metres. No table is nearer to a depth camera.
_FARTHEST = 10.0  # Metres. Nor is one farther.
_VIEW_TO_MIDDLE = 4  # The middle of the view holds one point in this many.
_INLIER = 0.006  # Metres from the plane.
_RANSAC_TRIALS = 200
_LEAST_TABLE_SHARE = 0.25  # Of the points in the middle of the view.
_REACH = 2.5  # Times the distance to the table. Farther points do not refine its plane.
_REFITS = 3
_NEARLY_PARALLEL = 0.9  # The cosine between two directions.

_BOW_BANDS = (2 * _INLIER, _INLIER, _INLIER)  # Metres from the last fit, for each fit of the bow in turn.
_FEWEST_BOW_POINTS = 100
_BOW_RCOND = 1e-4  # Drops the terms that a narrow strip of table cannot fix.


def apply(pose: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Move points to another frame, in their own precision.

    Args:
        pose: The 4x4 matrix ``new_T_old``.
        points: Shape (n, 3), in the old frame.
    """
    pose = pose.astype(points.dtype)
    return points @ pose[:3, :3].T + pose[:3, 3]


def find_table(points: np.ndarray) -> np.ndarray:
    """Find the plane in the middle of the view. A wide view often shows more floor than table at its edges.

    Args:
        points: Shape (n, 3), in metres in the sensor's frame.

    Returns:
        The 4x4 matrix ``plane_T_sensor``. The plane's origin is below the sensor, and its z axis points at it.

    Raises:
        InputError: If there is no table, or the points are in other units or another frame.
    """
    if len(points) < _FEWEST_POINTS:
        raise InputError(f"the cloud has only {len(points)} valid points")
    some = sample(points, _VIEW_TO_MIDDLE * SAMPLE_SIZE)
    ranges = np.linalg.norm(some, axis=1)
    usual_range = np.median(ranges)
    if not _NEAREST < usual_range < _FARTHEST:
        raise InputError(f"the points are about {usual_range:.3g} from the sensor; expected metres, in its frame")

    directions = some / (ranges[:, None] + 1e-9)
    centrality = directions @ directions.mean(axis=0)
    middle = some[np.argsort(-centrality)[:SAMPLE_SIZE]]
    inliers = _largest_plane(middle)
    if len(inliers) < _LEAST_TABLE_SHARE * len(middle):
        raise InputError("there is no table in the middle of the cloud")

    near = some[ranges < _REACH * np.median(np.linalg.norm(inliers, axis=1))]
    plane = _refitted(_fit_plane(inliers), middle)
    plane = _refitted(plane, near)
    if abs(plane[3]) < _NEAREST:
        raise InputError("the table passes through the cloud's origin; expected points in the sensor's own frame")
    return _frame_on(plane)


def _largest_plane(points: np.ndarray) -> np.ndarray:
    """The points on the plane that holds most, by RANSAC. Open3D's can be seeded only for the whole process."""
    first, second, third = sample(points, 3 * _RANSAC_TRIALS).reshape(3, _RANSAC_TRIALS, 3)
    normals = np.cross(second - first, third - first)
    offsets = (normals * first).sum(axis=1)
    tolerances = _INLIER * np.linalg.norm(normals, axis=1)  # Zero, which nothing meets, for three points in line.
    best = np.zeros(len(points), bool)
    for normal, offset, tolerance in zip(normals, offsets, tolerances):
        on_plane = np.abs(points @ normal - offset) < tolerance
        if np.count_nonzero(on_plane) > np.count_nonzero(best):
            best = on_plane
    return points[best]


def _fit_plane(points: np.ndarray) -> np.ndarray:
    """The least-squares (a, b, c, d) of ax + by + cz + d = 0, where (a, b, c) is a unit vector."""
    _, axes = np.linalg.eigh(np.cov(points.T))
    normal = axes[:, 0]
    return np.append(normal, -normal @ points.mean(axis=0))


def _refitted(plane: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Refit a plane to the points on it a few times, so that RANSAC's luck hardly shows in the result."""
    for _ in range(_REFITS):
        distances = np.abs(points @ plane[:3] + plane[3])
        plane = _fit_plane(points[distances < _INLIER])
    return plane


def _frame_on(plane: np.ndarray) -> np.ndarray:
    """``plane_T_sensor``, with its x axis under the sensor's, unless that one points at the plane."""
    z_axis = np.sign(plane[3]) * plane[:3]
    wanted_x = np.array([1.0, 0, 0] if abs(z_axis[0]) < _NEARLY_PARALLEL else [0, 1.0, 0])
    x_axis = wanted_x - (wanted_x @ z_axis) * z_axis
    x_axis /= np.linalg.norm(x_axis)
    plane_T_sensor = np.eye(4)
    plane_T_sensor[:3, :3] = [x_axis, np.cross(z_axis, x_axis), z_axis]
    plane_T_sensor[2, 3] = abs(plane[3])
    return plane_T_sensor


def flattened(points: np.ndarray) -> np.ndarray:
    """Take out the gentle bow that depth cameras give a plane, by fitting a quadratic to the table's height.

    Args:
        points: Shape (n, 3), in a frame whose plane z = 0 is the table.

    Returns:
        A copy, with other heights.
    """
    some = sample(points)
    heights = some[:, 2]
    basis = np.column_stack(_quadratic_terms(some))
    weights = np.zeros(basis.shape[1])
    for band in _BOW_BANDS:
        on_table = np.abs(heights - basis @ weights) < band
        if on_table.sum() > _FEWEST_BOW_POINTS:
            weights = np.linalg.lstsq(basis[on_table], heights[on_table], rcond=_BOW_RCOND)[0]
    level = points.copy()
    level[:, 2] -= sum(np.float32(weight) * term for weight, term in zip(weights, _quadratic_terms(points)))
    return level


def _quadratic_terms(points: np.ndarray) -> list[np.ndarray]:
    x, y, _ = points.T
    return [np.ones_like(x), x, y, x * x, x * y, y * y]
