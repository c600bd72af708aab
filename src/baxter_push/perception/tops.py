"""Finding the tops of cubes in one cluster: fit squares to it, and reject those that belong to other shapes."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from baxter_push.perception.clouds import crossings
from baxter_push.perception.clusters import FEWEST_POINTS
from baxter_push.perception.colours import chroma
from baxter_push.perception.squares import filled_sides, fit_square, folded_yaw, into_square, reach_of

# Lengths are in cube sides. A reach is measured from the square's centre, so its edge is at 0.5.
_EDGE = 0.5
_SKIN = 0.1  # A point this near a face is on it.
_BELOW_TOP = 1.5 * _SKIN  # A ray that ends this far under the top has missed it.
_ABOVE_TOP = 0.25  # A ray that ends this far over the top has met something else.
_SAME_COLOUR = 0.4  # The distance between two chromas.

# Fitting squares.
_SEARCH_SPAN = 0.4
_MOST_LEFT_OVER = 0.25  # Of a square's own points. With fewer outside it, the cluster may be one cube.
_MOST_CUBES = 12  # In one cluster.

# Choosing where to start peeling.
_CANDIDATES = 150  # About this many points are tried.
_NEIGHBOURS = 1000  # Their neighbours are counted among about this many.
_NEIGHBOURHOOD = 0.25
_CROWDED_PERCENTILE = 90
_CORE_CROWDING = 0.75  # Of that percentile's count of neighbours. Stray points at the fringe have fewer.
_SEED_RADIUS = 0.75

# A cube's top is solid, square and of the right size.
_INNER_REACH = 0.34
_RIM_REACH = 0.47
_MOST_INNER_MISSES = 0.07  # For each hit.
_MOST_RIM_MISSES = 0.25  # For each hit.
_PARTLY_HIDDEN = 0.08  # Of the top. With more hidden, its size cannot be measured, and its rim is judged instead.
_MOST_HIDDEN = 0.55
_SHORTEST_SIDE = 0.82
_LONGEST_SIDE = 1.15
_MOST_ASPECT_RATIO = 1.2
_LEAST_SQUARENESS = 0.15  # Blurred corners halve a real cube's.
_WIDE_TOP = 1.05
_LEAST_WIDE_SQUARENESS = 0.3  # Cropping to the square makes a wide cylinder look squarer.

# Nothing more of it sticks out, and nothing stands on it.
_SPILL_REACH = 0.76
_FACE_HALF_WIDTH = 0.35  # Without the corners, where a neighbour may touch.
_MOST_SPILL = 0.065  # Points past one face, for each hit.
_STACK_REACH = 0.42
_STACK_HEIGHT = 2.6  # Above the table. Higher points are the arm's.
_MOST_STACKED = 0.04  # Points, for each hit.

# Two squares that are one bar.
_OVERLAPPING = 0.85  # Between their centres.
_LEAST_OVERLAPPING_POINTS = 0.25  # In the other square, for each in this one.
_FLUSH = 1.05  # Between their centres.
_IN_LINE = 0.07  # Sideways.
_PARALLEL = 0.08  # Radians.


class Top(NamedTuple):
    """A square that was fitted to a level face."""

    pose: np.ndarray  # (x, y, yaw)
    height: float  # Metres above the table.
    own: np.ndarray  # A mask over the patch's points.
    colour: np.ndarray  # RGB levels.


class Patch:
    """The points whose rays pass through one cluster or near it.

    Args:
        points: Shape (n, 3), in the table frame.
        colours: RGB uint8, shape (n, 3).
        sensor: The (x, y, z) at which the rays start.
        side: Of a cube, in metres.
    """

    def __init__(self, points: np.ndarray, colours: np.ndarray, sensor: np.ndarray, side: float) -> None:
        self._points = points
        self._heights = points[:, 2]
        self._colours = colours
        self._chromas = chroma(colours)
        self._sensor = sensor
        self._side = side

    def points_like(self, colour: np.ndarray) -> np.ndarray:
        """The points, shape (m, 3), that have about one colour.

        Args:
            colour: RGB levels from 0 to 255.
        """
        return self._points[self._like(colour)]

    def cube_tops(self, cluster: np.ndarray) -> list[Top]:
        """Try the cluster as one cube. If it is not, peel squares off it, colour by colour.

        Args:
            cluster: A mask of the points that make the cluster, shape (n,).
        """
        whole = self._fit(cluster, cluster, by_colour=False)
        if whole is not None:
            left_over = cluster & ~whole.own
            alone = left_over.sum() < _MOST_LEFT_OVER * whole.own.sum()
            if alone and self._is_cube(whole, left_over, by_colour=False):
                return [whole]
        squares = self._peel(cluster)
        return [top for top in self._cubes_among(squares, cluster) if not self._is_in_a_bar(top, squares)]

    def _like(self, colour: np.ndarray) -> np.ndarray:
        return np.hypot(*(self._chromas - chroma(colour)).T) < _SAME_COLOUR

    def _level_with(self, height: float) -> np.ndarray:
        return np.abs(self._heights - height) < _SKIN * self._side

    def _below(self, height: float) -> np.ndarray:
        return self._heights < height - _BELOW_TOP * self._side

    def _above(self, height: float) -> np.ndarray:
        return self._heights > height + _ABOVE_TOP * self._side

    def _covered_by(self, pose: np.ndarray) -> np.ndarray:
        return reach_of(self._points, pose) < (_EDGE + _SKIN) * self._side

    def _peel(self, cluster: np.ndarray) -> list[Top]:
        """Fit one square after another, each to what the earlier ones left."""
        squares = []
        remaining = cluster.copy()
        for _ in range(_MOST_CUBES):
            if remaining.sum() < FEWEST_POINTS:
                break
            top = self._fit(remaining, self._outer_end(remaining), by_colour=True)
            if top is None or top.own.sum() < FEWEST_POINTS:
                break
            squares.append(top)
            remaining &= ~(self._covered_by(top.pose) & self._like(top.colour))
        return squares

    def _outer_end(self, remaining: np.ndarray) -> np.ndarray:
        """The part of one colour at the outer end of what remains, where peeling cannot straddle two cubes."""
        positions = self._points[remaining, :2]
        candidates = positions[:: 1 + len(positions) // _CANDIDATES]
        neighbours = positions[:: 1 + len(positions) // _NEIGHBOURS]
        crowding = (cdist(candidates, neighbours) < _NEIGHBOURHOOD * self._side).sum(axis=1)
        core = candidates[crowding >= _CORE_CROWDING * np.percentile(crowding, _CROWDED_PERCENTILE)]
        end = core[np.linalg.norm(core - core.mean(axis=0), axis=1).argmax()]
        distances = np.linalg.norm(self._points[:, :2] - end, axis=1)
        colour = np.median(self._colours[remaining & (distances < _NEIGHBOURHOOD * self._side)], axis=0)
        return remaining & (distances < _SEED_RADIUS * self._side) & self._like(colour)

    def _fit(self, usable: np.ndarray, seed: np.ndarray, by_colour: bool) -> Top | None:
        """Fit a square to the usable points, near the seed's points and at their height."""
        if not seed.any():
            return None
        height = float(np.median(self._heights[seed]))
        level = self._level_with(height)
        missed = self._below(height)
        if by_colour:
            usable = usable & self._like(np.median(self._colours[seed], axis=0))
            missed |= level & ~usable
        hits = self._points[usable & level]
        misses = crossings(self._points[missed], self._sensor, height)
        middle = self._points[seed, :2].mean(axis=0)
        pose = fit_square(hits, misses, middle, self._side, _SEARCH_SPAN * self._side)
        own = usable & self._covered_by(pose)
        if not own.any():
            return None
        return Top(pose, height, own, np.median(self._colours[own], axis=0))

    def _cubes_among(self, squares: list[Top], cluster: np.ndarray) -> list[Top]:
        """Reject squares until none fails. What a rejected one covered then counts against its neighbours."""
        unexplained = cluster & ~np.any([top.own for top in squares], axis=0)
        cubes = [top for top in squares if self._is_cube(top, unexplained, by_colour=True)]
        if len(cubes) == len(squares):
            return cubes
        return self._cubes_among(cubes, cluster)

    def _is_cube(self, top: Top, unexplained: np.ndarray, by_colour: bool) -> bool:
        level = self._level_with(top.height)
        hit = top.own & level
        hit_count = hit.sum()
        if hit_count < FEWEST_POINTS or not self._is_solid_square(top, hit):
            return False
        reach = reach_of(self._points, top.pose) / self._side
        spill = unexplained & level & (reach < _SPILL_REACH)
        if by_colour:
            spill &= self._like(top.colour)
        spill_count = _most_past_one_face(into_square(self._points[spill], top.pose) / self._side)
        stacked = (reach < _STACK_REACH) & self._above(top.height) & (self._heights < _STACK_HEIGHT * self._side)
        return bool(spill_count < _MOST_SPILL * hit_count and stacked.sum() < _MOST_STACKED * hit_count)

    def _is_solid_square(self, top: Top, hit: np.ndarray) -> bool:
        """Whether the rays that hit the top, and those that missed it, show a full square of a cube's size."""
        ray_reach = reach_of(crossings(self._points, self._sensor, top.height), top.pose) / self._side
        aimed_at_top = ray_reach < _EDGE
        hidden_share = (aimed_at_top & self._above(top.height)).sum() / max(aimed_at_top.sum(), 1)
        missed = self._below(top.height)
        inner = ray_reach < _INNER_REACH
        rim = (ray_reach > _INNER_REACH) & (ray_reach < _RIM_REACH)
        solid_inside = (missed & inner).sum() < _MOST_INNER_MISSES * (hit & inner).sum()
        solid_rim = (missed & rim).sum() < _MOST_RIM_MISSES * (hit & rim).sum()

        hits = into_square(self._points[hit], top.pose) / self._side
        shorter, longer = np.sort(filled_sides(hits))
        measures_right = shorter > _SHORTEST_SIDE and longer < min(_LONGEST_SIDE, _MOST_ASPECT_RATIO * shorter)
        right_size = measures_right or (hidden_share > _PARTLY_HIDDEN and solid_rim)
        least_squareness = _LEAST_SQUARENESS if shorter < _WIDE_TOP else _LEAST_WIDE_SQUARENESS
        square = _squareness(hits) > least_squareness
        return bool(hidden_share < _MOST_HIDDEN and solid_inside and right_size and square)

    def _is_in_a_bar(self, top: Top, squares: list[Top]) -> bool:
        return any(self._make_one_bar(top, other) for other in squares if other is not top)

    def _make_one_bar(self, one: Top, other: Top) -> bool:
        """Two squares of one colour that overlap, or that are flush and in line, are taken for a bar."""
        offset = into_square(other.pose[None], one.pose)[0]
        across, along = np.sort(np.abs(offset)) / self._side
        turn = abs(folded_yaw(one.pose[2] - other.pose[2]))
        alike = np.linalg.norm(chroma(one.colour) - chroma(other.colour)) < _SAME_COLOUR
        overlapping = along < _OVERLAPPING and other.own.sum() > _LEAST_OVERLAPPING_POINTS * one.own.sum()
        flush = along < _FLUSH and across < _IN_LINE and turn < _PARALLEL
        return bool(alike and (overlapping or flush))


def _squareness(points: np.ndarray) -> float:
    """The fourth harmonic of points round a square's centre: 0.43 if they fill it, 0 if they fill a circle."""
    fourth_powers = (points[:, 0] + 1j * points[:, 1]) ** 4
    return float(-fourth_powers.real.sum() / np.abs(fourth_powers).sum())


def _most_past_one_face(points: np.ndarray) -> int:
    """The most points, given in sides in a square's frame, that lie beyond any one of its four edges."""
    x, y = points.T
    counts = []
    for outwards, sideways in ((x, y), (-x, y), (y, x), (-y, x)):
        counts.append(np.count_nonzero((outwards > _EDGE) & (np.abs(sideways) < _FACE_HALF_WIDTH)))
    return int(max(counts))
