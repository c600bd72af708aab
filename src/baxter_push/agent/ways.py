"""How the loaded fork can still reach the target by the five pushes, which never go backwards."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from baxter_push.compiled import f32, kernel
from baxter_push.sim.raster import index
from baxter_push.task.geometry import Geometry
from baxter_push.task.scene import xy

# The side of a map's squares, in metres. Whether the fork fits a narrow gap depends on the mix of straight and slanting
# pushes that brought it there, and only a fine map tells those apart.
FINE = 0.001
COARSE = 0.0025
_ROOMY = 0.011  # Metres. To come nearer than this to an obstacle costs a toll,
_TOUCHING_TOLL = 40.0  # which rises to this many pushes at contact,
_TOLL_POWER = 2  # and slowly at first.
_NO_WAY = 1e6
_BEHIND_START = 0.03  # Metres that are mapped.


class Ways:
    """For each place of the tool, the cost of its cheapest way to the target: the pushes, and a toll for each squeeze.

    Args:
        obstacles: Points that outline them, as an array of BODY.
        target: Its (x, y).
        radius: Metres from the target within which the tool must end.
        growth: Metres that the loaded fork and its stem must keep from every point. It may be negative.
        geometry: The task's.
        widening: Metres added to each side of the work-surface.
        start: The y from which a way is wanted. By default, that of the near edge.
        square: The side of the map's squares, in metres.
    """

    def __init__(
        self,
        obstacles: np.ndarray,
        target: np.ndarray,
        radius: float,
        growth: float,
        geometry: Geometry,
        widening: float = 0.0,
        start: float = -math.inf,
        square: float = COARSE,
    ) -> None:
        self._square = square
        left, right = geometry.surface_x
        near, far = geometry.surface_y
        self._moves = np.rint(geometry.moves / square).astype(np.int64)
        border = int(self._moves.max())  # Squares that are off the surface, so that no push leaves the map.
        low = np.array([left - widening + square / 2, max(near, start - _BEHIND_START)])
        high = np.array([right + widening - square / 2, min(far, float(target[1]) + radius)])
        columns, rows = np.maximum(np.rint((high - low) / square), 0).astype(int)
        self._origin = low + square * np.array([0.5 - border, 0])
        self._tolls = np.full((rows + border, columns + 2 * border), _NO_WAY, np.float32)
        self._tolls[:rows, border : border + columns] = 0
        _charge(self._tolls, self._squares(xy(obstacles)), _tolls_round_point(geometry, growth, square))
        target_column, target_row = self._squares(target).tolist()
        self._costs = _costs(self._tolls, self._moves, border, target_column, target_row, radius / square)

    def lead_from(self, x: float, y: float, slack: float = 0.0) -> bool:
        """Whether there is a way from the place (``x``, ``y``), or from any within ``slack`` metres along each axis."""
        column, row = self._squares(np.array([x, y])).tolist()
        reach = round(slack / self._square)
        rows = slice(max(row - reach, 0), max(row + reach + 1, 0))
        columns = slice(max(column - reach, 0), max(column + reach + 1, 0))
        return bool((self._costs[rows, columns] < _NO_WAY).any())

    def costs_after_pushes(self, tool: np.ndarray) -> np.ndarray:
        """The cost from where each push would take the ``tool``, shape (5,). It is infinite where there is no way."""
        columns, rows = (self._squares(tool) + self._moves).T
        height, width = self._costs.shape
        is_mapped = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        costs = np.full(len(self._moves), np.inf)
        costs[is_mapped] = self._costs[rows[is_mapped], columns[is_mapped]]
        return np.where(costs < _NO_WAY, costs, np.inf)

    def _squares(self, places: np.ndarray) -> np.ndarray:
        """The column and the row of each (x, y)."""
        return np.rint((places - self._origin) / self._square).astype(np.int64)


@lru_cache(maxsize=16)
def _tolls_round_point(geometry: Geometry, growth: float, square: float) -> np.ndarray:
    """The toll for the tool at each square round a point, which is in the middle one."""
    boxes = (geometry.loaded_outline, geometry.tool_parts["stem"])
    centres = np.array([centre[:2] for centre, _ in boxes])
    halves = np.array([size[:2] for _, size in boxes]) / 2
    reach = np.ceil(((np.abs(centres) + halves).max(axis=0) + _ROOMY) / square)
    tools = square * np.stack(np.meshgrid(*(np.arange(-most, most + 1) for most in reach)), axis=-1)
    beyond = np.abs(tools[:, :, None] + centres) - halves
    gaps = (np.linalg.norm(beyond.clip(min=0), axis=-1) + beyond.max(axis=-1).clip(max=0)).min(axis=-1)
    tolls = _TOUCHING_TOLL * (1 - gaps / _ROOMY).clip(min=0) ** _TOLL_POWER
    return np.where(gaps > growth, tolls, _NO_WAY).astype(np.float32)


@kernel
def _charge(tolls: np.ndarray, points: np.ndarray, round_point: np.ndarray) -> None:
    """Raise each square's toll to the most that any of the points asks."""
    rows, columns = tolls.shape
    height, width = round_point.shape
    for column, row in points:
        top = row - height // 2
        left = column - width // 2
        first = max(left, 0)
        stop = min(left + width, columns)
        if stop <= first:
            continue
        for line in range(max(top, 0), min(top + height, rows)):
            charged = tolls[line, first:stop]
            asked = round_point[line - top, first - left : stop - left]
            for i in range(len(charged)):
                charged[i] = max(charged[i], asked[i])


@kernel
def _costs(
    tolls: np.ndarray, moves: np.ndarray, border: int, target_column: int, target_row: int, radius: float
) -> np.ndarray:
    """Work back from the far edge, a row at a time. Tolls are paid at each end of a push, and at its middle."""
    rows, columns = tolls.shape
    inner = columns - 2 * border
    costs = np.full((rows, columns), _NO_WAY, np.float32)
    for row in range(rows - border - 1, -1, -1):
        here = costs[row]
        if abs(row - target_row) < radius:
            reach = int(math.sqrt(radius**2 - (row - target_row) ** 2))
            for column in range(max(target_column - reach, 0), min(target_column + reach + 1, columns)):
                here[column] = tolls[row, column]
        for across, along in moves:
            if along > 0:
                onward = costs[row + along, border + across :]
                middle = tolls[row + along // 2, border + across // 2 :]
                _relax(here[border : border + inner], tolls[row, border:], middle, onward)
        for across, along in moves:
            if along == 0:
                _relax_sideways(here, tolls[row], across, border)
    return costs


@kernel
def _relax(costs: np.ndarray, start: np.ndarray, middle: np.ndarray, onward: np.ndarray) -> None:
    for i in range(len(costs)):
        costs[i] = min(costs[i], f32(1) + start[i] + middle[i] + onward[i])


@kernel
def _relax_sideways(costs: np.ndarray, tolls: np.ndarray, across: int, border: int) -> None:
    """The squares that such a push leads to go first, so that a run of pushes is counted too."""
    inner = len(costs) - 2 * border
    for count in range(inner):
        i = border + (count if across < 0 else inner - 1 - count)
        toll = tolls[index(i)] + tolls[index(i + across // 2)]
        costs[index(i)] = min(costs[index(i)], f32(1) + toll + costs[index(i + across)])
