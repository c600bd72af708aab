"""Solving for the Kinect's pose and depth offset, from clouds of the cube at known places."""

from __future__ import annotations

import datetime
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.spatial.transform import Rotation

from baxter_push.errors import CellError
from baxter_push.perception.calibration import Calibration
from baxter_push.perception.clouds import Cloud, sample, without_depth_offset
from baxter_push.perception.fork import commonest_height, prong_heights, stem_offset
from baxter_push.perception.table import apply, find_table
from baxter_push.task.geometry import Geometry

_FEWEST_STOPS = 6
_WORST_ERROR = 0.005  # Metres, root mean square.
_ON_TABLE = 0.01  # Metres from its plane.
_LARGEST_DEPTH_OFFSET = 0.06  # Metres, either way.
_DEPTH_OFFSET_TOLERANCE = 2e-4  # Metres.
_FEWEST_PRONG_POINTS = 50
_UP = (0.0, 0.0, 1.0)
_UP_WEIGHT = 1e4  # Outweighs all the stops together, so that a mirrored cloud is not fitted by turning it over.


class Stop(NamedTuple):
    """One place at which the arm held the cube still for the Kinect."""

    cloud: Cloud
    seen: np.ndarray  # The middle of the cube's top, (x, y, z) in the Kinect's frame.
    known: np.ndarray  # Its (x, y) in the table frame.
    tool: np.ndarray  # The tool's (x, y) in the table frame.


def solve_calibration(stops: list[Stop], geometry: Geometry, table_origin: tuple[float, float, float]) -> Calibration:
    """Calibrate the Kinect. The table's plane gives three of the pose's six numbers, and the cube's places the rest.

    A depth offset makes everything look larger, so it is whatever makes the distances between the stops come out right.

    Args:
        stops: Spread over the work-surface.
        geometry: The fork's shape.
        table_origin: The table frame's origin in the robot's base, in metres.

    Raises:
        CellError: If there are too few stops, or they do not agree.
    """
    if len(stops) < _FEWEST_STOPS:
        raise CellError(f"the cube was found at {len(stops)} stops, and {_FEWEST_STOPS} are needed; check its colour")
    seen = np.array([stop.seen for stop in stops])
    known = np.array([stop.known for stop in stops])
    table = _table_points(stops)

    def fit(depth_offset: float) -> tuple[np.ndarray, float]:
        return _fit_pose(without_depth_offset(table, depth_offset), without_depth_offset(seen, depth_offset), known)

    search = minimize_scalar(
        lambda depth_offset: fit(depth_offset)[1],
        bounds=(-_LARGEST_DEPTH_OFFSET, _LARGEST_DEPTH_OFFSET),
        method="bounded",
        options={"xatol": _DEPTH_OFFSET_TOLERANCE},
    )
    depth_offset = float(search.x)
    table_T_kinect, error = fit(depth_offset)
    if error > _WORST_ERROR:
        raise CellError(f"calibration failed: its error is {1000 * error:.1f} mm; did the cube stay in the fork?")

    clouds = [apply(table_T_kinect, without_depth_offset(stop.cloud.points, depth_offset)) for stop in stops]
    return Calibration(
        format_version=1,
        made=datetime.datetime.now(datetime.timezone.utc).replace(microsecond=0),
        table_T_kinect=table_T_kinect[:3].round(6).tolist(),
        depth_offset=round(depth_offset, 5),
        error=round(error, 5),
        table_origin=table_origin,
        table_height=_table_height(clouds, stops, geometry, table_origin[2]),
        stem_offset=_mean_stem_offset(clouds, stops, geometry),
    )


def _table_points(stops: list[Stop]) -> np.ndarray:
    """Some points on the table from every stop, in the Kinect's frame."""
    points = np.vstack([sample(stop.cloud.points) for stop in stops])
    heights = apply(find_table(points), points)[:, 2]
    return points[np.abs(heights) < _ON_TABLE]


def _fit_pose(table: np.ndarray, seen: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, float]:
    """``table_T_kinect``, and the root mean square distance that it leaves between the seen and known places."""
    plane_T_kinect = find_table(table)
    source = apply(plane_T_kinect, seen)
    source[:, 2] = 0
    target = np.column_stack([known, np.zeros(len(known))])
    table_T_plane = _fit_level_motion(source, target)
    distances = np.linalg.norm(apply(table_T_plane, source) - target, axis=1)
    return table_T_plane @ plane_T_kinect, float(np.sqrt(np.mean(distances**2)))


def _fit_level_motion(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The 4x4 turn about z and shift that best take points (n, 3) on the plane z = 0 to others."""
    source_centre = source.mean(axis=0)
    target_centre = target.mean(axis=0)
    rotation, _ = Rotation.align_vectors(
        np.vstack([target - target_centre, _UP]),
        np.vstack([source - source_centre, _UP]),
        weights=np.append(np.ones(len(source)), _UP_WEIGHT),
    )
    target_T_source = np.eye(4)
    target_T_source[:3, :3] = rotation.as_matrix()
    target_T_source[:3, 3] = target_centre - rotation.apply(source_centre)
    return target_T_source


def _table_height(clouds: list[np.ndarray], stops: list[Stop], geometry: Geometry, assumed: float) -> float | None:
    """The table's z in the robot's base. The prongs are seen too high by as much as it is below the assumed z."""
    heights = np.concatenate(
        [prong_heights(points, stop.tool, stop.known, geometry) for points, stop in zip(clouds, stops)]
    )
    if len(heights) <= _FEWEST_PRONG_POINTS:
        return None
    return round(assumed + geometry.fork.height[1] - commonest_height(heights), 4)


def _mean_stem_offset(clouds: list[np.ndarray], stops: list[Stop], geometry: Geometry) -> tuple[float, float] | None:
    """None unless the stem is seen at every stop, since only then does its absence mean that something has moved."""
    offsets = []
    for points, stop in zip(clouds, stops):
        offset = stem_offset(points, stop.tool, geometry)
        if offset is None:
            return None
        offsets.append(offset)
    x, y = np.mean(offsets, axis=0).round(5).tolist()
    return x, y
