"""Finding cubes in a cloud: cluster the points at a cube's height, fit squares, reject other shapes, refine by ICP."""

from __future__ import annotations

from typing import Iterator, NamedTuple

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from baxter_push.perception import icp
from baxter_push.perception.clouds import Cloud
from baxter_push.perception.colours import chroma, role_of
from baxter_push.perception.settings import Perception
from baxter_push.perception.squares import QUARTER, fit_square, into_square, reach_of
from baxter_push.perception.table import apply, flattened

# Lengths here are in cube sides.
_HEIGHTS = (0.8, 1.14)  # Depth cameras read a small top low, more often than high.
_SKIN = 0.1
_CELL = 0.11
_LONGEST_CLUSTER = 12
_RANGE = 3.0  # Metres from the sensor's foot.
_FEWEST_POINTS = 25
_SAME_COLOUR = 0.4
_SQUARE = 0.15  # Blurred corners halve a real cube's squareness.
_MOST_CUBES = 12  # In one cluster.


class Cube(NamedTuple):
    x: float
    y: float
    yaw: float  # From -45 to 45 degrees, in radians.
    role: str
    colour: tuple[int, int, int]


class _Top(NamedTuple):
    pose: np.ndarray
    height: float
    own: np.ndarray  # A mask over the patch's points.
    colour: np.ndarray


def find_cubes(
    cloud: Cloud, table_T_sensor: np.ndarray, side: float, settings: Perception, region: np.ndarray | None = None
) -> list[Cube]:
    """Cubes standing on the table, in its frame. ``region`` is ((x low, x high), (y low, y high))."""
    eye, points = table_T_sensor[:3, 3], apply(table_T_sensor, cloud.points)
    (left, right), (near, far) = eye[:2, None] + (-_RANGE, _RANGE) if region is None else region
    x, y, z = points.T
    kept = np.flatnonzero((x > left) & (x < right) & (y > near) & (y < far) & (z > -side) & (z < 0.9 * eye[2]))
    if len(kept) < _FEWEST_POINTS:
        return []
    points = flattened(points.take(kept, axis=0))
    cubes = []
    for members, seeds in _clusters(points, eye, side):
        patch = _Patch(points[members].astype(float), cloud.colours[kept[members]], eye, side)
        for top in patch.tops(np.isin(members, seeds)):
            pose = icp.refine(patch.points[patch.like(top.colour)], top.pose, top.height, side)
            if pose is not None:
                red, green, blue = (int(level) for level in top.colour)
                yaw = (pose[2] + QUARTER / 2) % QUARTER - QUARTER / 2
                cubes.append(
                    Cube(float(pose[0]), float(pose[1]), float(yaw), role_of(top.colour, settings), (red, green, blue))
                )
    return sorted(cubes)


def crossings(points: np.ndarray, eye: np.ndarray, height: float) -> np.ndarray:
    """Where the ray to each point crosses the level plane at ``height``."""
    eye = eye.astype(points.dtype)
    return eye[:2] + (points[:, :2] - eye[:2]) * ((eye[2] - height) / (eye[2] - points[:, 2]))[:, None]


def _clusters(points: np.ndarray, eye: np.ndarray, side: float) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each connected area at a cube's height: the indices of all rays near it, and of those that made it."""
    level = np.flatnonzero((points[:, 2] > _HEIGHTS[0] * side) & (points[:, 2] < _HEIGHTS[1] * side))
    if not len(level):
        return
    cell, border = _CELL * side, round(1 / _CELL)
    origin = points[level, :2].min(axis=0) - border * cell
    cells = ((points[level, :2] - origin) / cell).astype(int)
    filled = np.zeros(cells.max(axis=0) + border + 1, np.uint8)
    filled[tuple(cells.T)] = 1
    solid = cv2.morphologyEx(cv2.morphologyEx(filled, cv2.MORPH_CLOSE, None), cv2.MORPH_OPEN, None)  # Drops walls.
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(cv2.dilate(solid, None))
    crossing = ((crossings(points, eye, side) - origin) / cell).astype(np.int32)
    inside = np.flatnonzero(
        (crossing[:, 0].view(np.uint32) < len(filled)) & (crossing[:, 1].view(np.uint32) < filled.shape[1])
    )
    around = cv2.dilate(solid, np.ones((2 * border + 1,) * 2, np.uint8))
    nearby = inside[around[crossing[inside, 0], crossing[inside, 1]] > 0]
    (rows, columns), owners = crossing[nearby].T, labels[tuple(cells.T)]
    for label in range(1, count):
        column, row, width, height, _ = boxes[label]
        seeds = level[owners == label]
        if len(seeds) >= _FEWEST_POINTS and max(width, height) * _CELL < _LONGEST_CLUSTER:
            within = (np.abs(2 * (rows - row) - height) < height + 2 * border) & (
                np.abs(2 * (columns - column) - width) < width + 2 * border
            )
            yield nearby[within], seeds


def _squareness(local: np.ndarray) -> float:
    """The fourth harmonic of points round a square's centre: 0.43 if they fill it, 0 if they fill a circle."""
    fourth = (local[:, 0] + 1j * local[:, 1]) ** 4
    return float(-fourth.real.sum() / np.abs(fourth).sum())


class _Patch:
    """The rays round one cluster."""

    def __init__(self, points: np.ndarray, colours: np.ndarray, eye: np.ndarray, side: float) -> None:
        self.points, self._colours, self._chroma, self._eye, self._side = points, colours, chroma(colours), eye, side

    def like(self, colour: np.ndarray) -> np.ndarray:
        return np.hypot(*(self._chroma - chroma(colour)).T) < _SAME_COLOUR

    def tops(self, cluster: np.ndarray) -> list[_Top]:
        """Try the cluster as one cube. If it is not, peel squares off it, colour by colour."""
        whole = self._fit(cluster, cluster, by_colour=False)
        alone = whole and (cluster & ~whole.own).sum() < 0.25 * whole.own.sum()
        if whole and alone and self._is_cube(whole, cluster & ~whole.own, by_colour=False):
            return [whole]
        tops, left = [], cluster.copy()
        for _ in range(_MOST_CUBES):
            top = self._fit(left, self._corner(left), by_colour=True) if left.sum() >= _FEWEST_POINTS else None
            if top is None or top.own.sum() < _FEWEST_POINTS:
                break
            tops.append(top)
            left &= ~((reach_of(self.points, top.pose) < (0.5 + _SKIN) * self._side) & self.like(top.colour))
        cubes = self._cubes_among(tops, cluster)
        return [top for top in cubes if not any(self._one_bar(top, other) for other in tops if other is not top)]

    def _cubes_among(self, tops: list[_Top], cluster: np.ndarray) -> list[_Top]:
        """What a rejected square covered then counts against its neighbours."""
        unexplained = cluster & ~np.any([top.own for top in tops], axis=0)
        cubes = [top for top in tops if self._is_cube(top, unexplained, by_colour=True)]
        return cubes if len(cubes) == len(tops) else self._cubes_among(cubes, cluster)

    def _corner(self, left: np.ndarray) -> np.ndarray:
        """The part of one colour at the outer end of what is left, where peeling cannot straddle two cubes."""
        indices = np.flatnonzero(left)
        xy = self.points[indices, :2]
        some = xy[:: 1 + len(xy) // 150]
        crowd = (cdist(some, xy[:: 1 + len(xy) // 1000]) < 0.25 * self._side).sum(axis=1)
        core = some[crowd >= 0.75 * np.percentile(crowd, 90)]
        end = core[np.linalg.norm(core - core.mean(axis=0), axis=1).argmax()]
        apart = np.linalg.norm(self.points[:, :2] - end, axis=1)
        return (
            left
            & (apart < 0.75 * self._side)
            & self.like(np.median(self._colours[left & (apart < 0.25 * self._side)], axis=0))
        )

    def _fit(self, usable: np.ndarray, seed: np.ndarray, by_colour: bool) -> _Top | None:
        if not seed.any():
            return None
        height, colour = float(np.median(self.points[seed, 2])), np.median(self._colours[seed], axis=0)
        flat = np.abs(self.points[:, 2] - height) < _SKIN * self._side
        hits = usable & flat & (self.like(colour) if by_colour else True)
        misses = crossings(self.points[self._below(height) | (flat & ~hits & by_colour)], self._eye, height)
        pose = fit_square(self.points[hits], misses, self.points[seed, :2].mean(axis=0), self._side, 0.4 * self._side)
        own = (
            usable
            & (reach_of(self.points, pose) < (0.5 + _SKIN) * self._side)
            & (self.like(colour) if by_colour else True)
        )
        return _Top(pose, height, own, np.median(self._colours[own], axis=0)) if own.any() else None

    def _below(self, height: float) -> np.ndarray:
        return self.points[:, 2] < height - 1.5 * _SKIN * self._side

    def _is_cube(self, top: _Top, unexplained: np.ndarray, by_colour: bool) -> bool:
        """Its top is solid, square and of the right size; nothing more of it sticks out, and nothing stands on it."""
        side, z = self._side, self.points[:, 2]
        hit, miss = top.own & (np.abs(z - top.height) < _SKIN * side), self._below(top.height)
        if hit.sum() < _FEWEST_POINTS:
            return False
        through = reach_of(crossings(self.points, self._eye, top.height), top.pose) / side
        standing = reach_of(self.points, top.pose) / side
        inner = through < 0.34
        rim = (through > 0.34) & (through < 0.47)
        local = into_square(self.points[hit], top.pose) / side
        hidden = ((through < 0.5) & (z > top.height + 0.25 * side)).sum() / max((through < 0.5).sum(), 1)
        lengths = np.sqrt(12 * local.var(axis=0))
        sized = lengths.min() > 0.82 and lengths.max() < min(1.15, 1.2 * lengths.min())
        spill = unexplained & (np.abs(z - top.height) < _SKIN * side) & (self.like(top.colour) if by_colour else True)
        beyond = into_square(self.points[spill & (standing < 0.76)], top.pose) / side
        past_faces = [
            ((sign * u > 0.5) & (np.abs(v) < 0.35)).sum() for u, v in (beyond.T, beyond.T[::-1]) for sign in (1, -1)
        ]
        stacked = (standing < 0.42) & (z > top.height + 0.25 * side) & (z < 2.6 * side)
        return bool(
            hidden < 0.55
            and (miss & inner).sum() < 0.07 * (hit & inner).sum()
            and (sized or (hidden > 0.08 and (miss & rim).sum() < 0.25 * (hit & rim).sum()))
            and _squareness(local) > _SQUARE * (1 if lengths.min() < 1.05 else 2)  # Cropping squares a wide cylinder.
            and max(past_faces) < 0.065 * hit.sum()
            and stacked.sum() < 0.04 * hit.sum()
        )

    def _one_bar(self, one: _Top, other: _Top) -> bool:
        """Two squares of one colour that overlap, or that are flush and in line, are taken for a bar."""
        across, along = np.sort(np.abs(into_square(other.pose[None], one.pose)[0])) / self._side
        turn = abs((one.pose[2] - other.pose[2] + QUARTER / 2) % QUARTER - QUARTER / 2)
        alike = np.linalg.norm(chroma(one.colour) - chroma(other.colour)) < _SAME_COLOUR
        overlapping = along < 0.85 and other.own.sum() > 0.25 * one.own.sum()
        return bool(alike and (overlapping or (along < 1.05 and across < 0.07 and turn < 0.08)))
