"""Finding cubes in a cloud: cluster the points at a cube's height, fit squares, reject other shapes, refine by ICP."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from baxter_push.perception import icp
from baxter_push.perception.clouds import Cloud, crossings
from baxter_push.perception.clusters import FEWEST_POINTS, find_clusters
from baxter_push.perception.colours import role_of
from baxter_push.perception.settings import Perception
from baxter_push.perception.squares import folded_yaw
from baxter_push.perception.table import apply, flattened
from baxter_push.perception.tops import Patch

_RANGE = 3.0  # Metres from the sensor's foot that are searched when no region is given.
_CEILING = 0.9  # Of the sensor's height. The rays to higher points run nearly level.


class Cube(NamedTuple):
    """A cube that stands on the table. Its centre is in metres, in the table frame."""

    x: float
    y: float
    yaw: float  # From -45 to 45 degrees, in radians.
    role: str  # A key of the setting `perception.colours`, or "other".
    colour: tuple[int, int, int]  # Of its top, as RGB levels.


def find_cubes(
    cloud: Cloud, table_T_sensor: np.ndarray, side: float, settings: Perception, region: np.ndarray | None = None
) -> list[Cube]:
    """Find the cubes that stand on the table.

    Args:
        cloud: In the sensor's frame.
        table_T_sensor: The sensor's 4x4 pose in a frame whose plane z = 0 is the table.
        side: Of a cube, in metres.
        settings: The colours that give cubes their roles.
        region: Where to look, as ((x low, x high), (y low, y high)). By default, all round the sensor.

    Returns:
        The cubes in that frame, in order of x.
    """
    sensor = table_T_sensor[:3, 3]
    if region is None:
        region = sensor[:2, None] + (-_RANGE, _RANGE)
    points = apply(table_T_sensor, cloud.points)
    kept = _indices_within(points, region, -side, _CEILING * sensor[2])
    if len(kept) < FEWEST_POINTS:
        return []
    points = flattened(points.take(kept, axis=0))

    cubes = []
    for nearby, members in find_clusters(points, crossings(points, sensor, side), side):
        patch = Patch(points[nearby].astype(float), cloud.colours[kept[nearby]], sensor, side)
        for top in patch.cube_tops(np.isin(nearby, members)):
            pose = icp.refine(patch.points_like(top.colour), top.pose, top.height, side)
            if pose is not None:
                cubes.append(_cube_at(pose, top.colour, settings))
    return sorted(cubes)


def _indices_within(points: np.ndarray, region: np.ndarray, floor: float, ceiling: float) -> np.ndarray:
    (left, right), (near, far) = region
    x, y, z = points.T
    return np.flatnonzero((x > left) & (x < right) & (y > near) & (y < far) & (z > floor) & (z < ceiling))


def _cube_at(pose: np.ndarray, colour: np.ndarray, settings: Perception) -> Cube:
    x, y, yaw = pose.tolist()
    red, green, blue = colour.astype(int).tolist()
    return Cube(x, y, folded_yaw(yaw), role_of(colour, settings), (red, green, blue))
