"""How far the paper's cube still has to travel, going round the obstacles and never backwards."""

from __future__ import annotations

import math

import numpy as np

from baxter_push.compiled import inline_kernel, kernel
from baxter_push.task.geometry import Geometry
from baxter_push.task.limits import require_paper_task
from baxter_push.task.scene import SCENE, Record, bodies_of, distractors_in, object_of, obstacles_in, target_in, xy
from baxter_push.task.shapes import outline_gaps

_SQUARE = 0.005  # The side of a map's squares, in metres.
_BORDER = 2  # Squares past each side of the work-surface.
_LAST_SQUARE = 1.001  # Short of a map's end by this many squares, a point still has a neighbour to interpolate with.

# Extra costs, for each metre of a route.
_SQUEEZE = 3.0  # Brushing past something.
_BLOCKED = 25.0  # Going through it. That is finite, so that every place has a length.
_SHOVE = 5.0  # Pushing a distractor, which may then hit an obstacle.
_OVERSHOOT = 6.0  # Having passed the target.
_FETCH = 1.5  # The tool's way to the cube.

_BLOCKED_FROM = 0.002  # The gap, in metres, at which the cost of going through starts.
_BLOCKED_OVER = 0.006  # Metres over which it then rises to the full.
_SHOVED_FROM = 0.5  # Of the clearance: the gap at which the cost of pushing a distractor starts.
_MISSED = 0.12  # Metres added once the prongs have come level with the cube, but not round it.
_LEVEL_FROM = 0.75  # Of the cube's side: how near its centre the prongs' tips are when that starts.


class Routes:
    """Keeps a map of route lengths for each scene of a batch, and redraws it when anything in its way moves.

    Args:
        geometry: Gives the work-surface and the loaded fork's outline.
        clearance: A route counts as longer where the loaded fork would pass this near an obstacle, in metres.
    """

    def __init__(self, geometry: Geometry, clearance: float) -> None:
        self._geometry = geometry
        self._clearance = clearance
        self._xs = _square_centres(*geometry.surface_x)
        self._ys = _square_centres(*geometry.surface_y)
        self._outline = bodies_of(geometry.loaded_outline)
        self._mapped = np.zeros(0, SCENE)
        self._maps = np.zeros((0, len(self._ys), len(self._xs)), np.float32)

    def lengths(self, scenes: np.ndarray) -> np.ndarray:
        """The tool's way to the cube, and then the cube's to the target.

        Args:
            scenes: Of the paper's task, shape (n,).

        Returns:
            Metres, shape (n,).
        """
        require_paper_task(scenes, "the route reward")
        if len(scenes) > len(self._mapped):
            self._mapped = np.zeros(len(scenes), SCENE)
            self._maps = np.zeros((len(scenes), len(self._ys), len(self._xs)), np.float32)
        _redraw(scenes, self._mapped, self._maps, self._outline, self._xs, self._ys, self._clearance)

        geometry = self._geometry
        slack = (geometry.fork.pocket - geometry.cube) / 2
        cube = xy(object_of(scenes))
        offset = xy(scenes["tool"]) - cube
        offset_when_held = offset.clip(-slack, slack)
        squares = (cube + offset_when_held - (self._xs[0], self._ys[0])) / _SQUARE
        carrying = _interpolate(self._maps, squares)

        aside, apart = np.abs(offset - offset_when_held).T
        level = (geometry.fork.reach + geometry.cube * _LEVEL_FROM + offset[:, 1]) / slack
        missed = (aside / slack).clip(0, 1) * level.clip(0, 1)
        return carrying + _FETCH * (aside + apart) + _MISSED * missed


def _square_centres(low: float, high: float) -> np.ndarray:
    return np.arange(low - _BORDER * _SQUARE, high + (_BORDER + 0.5) * _SQUARE, _SQUARE, dtype=np.float32)


@kernel
def _redraw(
    scenes: np.ndarray,
    mapped: np.ndarray,
    maps: np.ndarray,
    outline: np.ndarray,
    xs: np.ndarray,
    ys: np.ndarray,
    clearance: float,
) -> None:
    for i in range(len(scenes)):
        if not _same_layout(scenes[i], mapped[i]):
            mapped[i] = scenes[i]
            _draw(scenes[i], outline[0], xs, ys, clearance, maps[i])


@kernel
def _same_layout(one: Record, other: Record) -> bool:
    """Whether two scenes have the same target, obstacles and distractors."""
    return (
        target_in(one).x == target_in(other).x
        and target_in(one).y == target_in(other).y
        and _same_solids(obstacles_in(one), obstacles_in(other))
        and _same_solids(distractors_in(one), distractors_in(other))
    )


@inline_kernel
def _same_solids(these: np.ndarray, those: np.ndarray) -> bool:
    same = len(these) == len(those)
    for one, other in zip(these, those):
        same &= one.x == other.x and one.y == other.y and one.yaw == other.yaw
        same &= one.half_x == other.half_x and one.half_y == other.half_y and one.round == other.round
    return same


@inline_kernel
def _clamp(value: float) -> float:
    return min(max(value, 0.0), 1.0)


@inline_kernel
def _cost(gap: float, clearance: float) -> float:
    """Of crossing one square, this far from the nearest thing."""
    near = _clamp(1 - gap / clearance)
    inside = _clamp((_BLOCKED_FROM - gap) / _BLOCKED_OVER)
    return _SQUARE * (1 + _SQUEEZE * near * near + _BLOCKED * inside)


@kernel
def _draw(scene: Record, outline: Record, xs: np.ndarray, ys: np.ndarray, clearance: float, out: np.ndarray) -> None:
    """Dynamic programming from the target's row back to the near edge."""
    target = target_in(scene)
    obstacles = obstacles_in(scene)
    distractors = distractors_in(scene)
    width = len(xs)
    row_y = np.empty_like(xs)
    costs = np.empty_like(xs)
    gaps = np.empty_like(xs)
    to_edge = np.minimum(xs - xs[_BORDER], xs[-1 - _BORDER] - xs) + np.float32(_SQUARE / 2)
    for row in range(len(ys) - 1, -1, -1):
        here = out[row]
        past = ys[row] - target.y
        if past > -_SQUARE or row == len(ys) - 1:
            for i in range(width):
                here[i] = abs(xs[i] - target.x) + max(-past, _OVERSHOOT * (past - _SQUARE), 0.0)
            continue

        row_y[:] = ys[row]
        outline_gaps(obstacles, outline, xs, row_y, costs)
        for i in range(width):
            costs[i] = max(_cost(costs[i], clearance), _cost(to_edge[i], clearance / 2))
        if len(distractors):
            outline_gaps(distractors, outline, xs, row_y, gaps)
            for i in range(width):
                costs[i] += _SQUARE * _SHOVE * _clamp(_SHOVED_FROM - gaps[i] / clearance)

        ahead = out[row + 1]
        for i in range(width):
            slanted = min(ahead[max(i - 1, 0)], ahead[min(i + 1, width - 1)]) + math.sqrt(2) * costs[i]
            here[i] = min(ahead[i] + costs[i], slanted)
        for i in range(1, width):
            here[i] = min(here[i], here[i - 1] + costs[i])
        for i in range(width - 2, -1, -1):
            here[i] = min(here[i], here[i + 1] + costs[i])


@kernel
def _interpolate(maps: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """Each map's value, bilinearly, at its own (column, row)."""
    values = np.empty(len(squares))
    for i in range(len(squares)):
        x = min(max(squares[i, 0], 0.0), maps.shape[2] - _LAST_SQUARE)
        y = min(max(squares[i, 1], 0.0), maps.shape[1] - _LAST_SQUARE)
        column = int(x)
        row = int(y)
        across = x - column
        along = y - row
        near = (1 - across) * maps[i, row, column] + across * maps[i, row, column + 1]
        far = (1 - across) * maps[i, row + 1, column] + across * maps[i, row + 1, column + 1]
        values[i] = (1 - along) * near + along * far
    return values
