"""Finding the table in a cloud."""

from __future__ import annotations

import numpy as np
import open3d

from baxter_push.errors import InputError

_SAMPLE = 3000
_INLIER = 0.006
_FEWEST = 500


def open3d_cloud(points: np.ndarray) -> open3d.geometry.PointCloud:
    return open3d.geometry.PointCloud(open3d.utility.Vector3dVector(np.ascontiguousarray(points, float)))


def sample(points: np.ndarray, count: int = _SAMPLE) -> np.ndarray:
    return points[np.random.default_rng(0).integers(len(points), size=count)].astype(float)


def apply(pose: np.ndarray, points: np.ndarray) -> np.ndarray:
    """A 4x4 pose applied to points (n, 3), in their own precision."""
    pose = pose.astype(points.dtype)
    return points @ pose[:3, :3].T + pose[:3, 3]


def find_table(points: np.ndarray, reach: float = 2.5) -> np.ndarray:
    """``plane_T_sensor`` for the plane in the middle of the view: z points at the sensor, from the point below it.

    Only the middle is searched, because a wide view often shows more floor than table.
    """
    if len(points) < _FEWEST:
        raise InputError(f"the cloud has only {len(points)} valid points")
    some = sample(points, 4 * _SAMPLE)
    ranges = np.linalg.norm(some, axis=1)
    if not 0.1 < np.median(ranges) < 10:
        raise InputError(f"the points are about {np.median(ranges):.3g} from the sensor; expected metres, in its frame")
    directions = some / (ranges[:, None] + 1e-9)
    middle = some[np.argsort(-(directions @ directions.mean(axis=0)))[:_SAMPLE]]
    open3d.utility.random.seed(0)
    plane, inliers = open3d_cloud(middle).segment_plane(_INLIER, 3, 200)
    if len(inliers) < 0.25 * len(middle):
        raise InputError("there is no table in the middle of the cloud")
    near = some[ranges < reach * np.median(np.linalg.norm(middle[inliers], axis=1))]
    for _ in range(3):
        on = near[np.abs(near @ plane[:3] + plane[3]) < _INLIER]
        normal = np.linalg.eigh(np.cov(on.T))[1][:, 0]
        plane = np.append(normal, -normal @ on.mean(axis=0))
    if abs(plane[3]) < 0.1:
        raise InputError("the table passes through the cloud's origin; expected points in the sensor's own frame")
    z, height = np.sign(plane[3]) * plane[:3], abs(plane[3])
    x = np.array([1.0, 0, 0] if abs(z[0]) < 0.9 else [0, 1.0, 0])
    x = (x - (x @ z) * z) / np.linalg.norm(x - (x @ z) * z)
    return np.vstack([np.column_stack([[x, np.cross(z, x), z], (0, 0, height)]), (0, 0, 0, 1)])


def flattened(points: np.ndarray) -> np.ndarray:
    """Points in a table frame, less the gentle bow that depth cameras give a plane."""

    def terms(some: np.ndarray) -> list[np.ndarray]:
        x, y = some[:, 0], some[:, 1]
        return [np.ones_like(x), x, y, x * x, x * y, y * y]

    some, weights = sample(points), np.zeros(6)
    basis = np.column_stack(terms(some))
    for band in (2 * _INLIER, _INLIER, _INLIER):
        on = np.abs(some[:, 2] - basis @ weights) < band
        weights = np.linalg.lstsq(basis[on], some[on, 2], rcond=1e-4)[0] if on.sum() > 100 else weights
    level = points.copy()
    level[:, 2] -= sum(np.float32(weight) * term for weight, term in zip(weights, terms(points)))
    return level
