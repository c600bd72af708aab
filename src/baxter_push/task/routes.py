"""How far the cube still has to travel, going round the obstacles and never backwards."""

from __future__ import annotations

import math

import numpy as np

from baxter_push.compiled import inline_kernel, kernel
from baxter_push.task.geometry import Geometry
from baxter_push.task.scene import SCENE, Record, bodies_of, xy
from baxter_push.task.shapes import outline_gaps

CELL = 0.005
_BORDER = 2  # Cells past each side of the work-surface.
_SQUEEZE = 3.0  # The extra cost, per metre, of brushing past something.
_BLOCKED = 25.0  # And of going through it: finite, so that every place has a length.
_SHOVE = 5.0  # And of pushing a distractor, which may then hit an obstacle.
_OVERSHOOT = 6.0
_MISSED = 0.12  # Metres added once the prongs have come level with the cube, but not round it.


class Routes:
    """Keeps a map of route lengths for each scene of a batch, and redraws it when anything in its way moves.

    A route counts as longer where the loaded fork would pass within ``clearance`` of an obstacle.
    """

    def __init__(self, geometry: Geometry, clearance: float) -> None:
        self._geometry, self._clearance = geometry, clearance
        self._xs, self._ys = (
            np.arange(low - _BORDER * CELL, high + (_BORDER + 0.5) * CELL, CELL, dtype=np.float32)
            for low, high in (geometry.surface_x, geometry.surface_y)
        )
        self._outline = bodies_of(geometry.loaded_outline)
        self._mapped = np.zeros(0, SCENE)

    def lengths(self, scenes: np.ndarray) -> np.ndarray:
        """In metres: the tool's way to the cube, and then the cube's to the target."""
        if len(scenes) > len(self._mapped):
            self._mapped = np.zeros(len(scenes), SCENE)
            self._maps = np.zeros((len(scenes), len(self._ys), len(self._xs)), np.float32)
        _redraw(scenes, self._mapped, self._maps, self._outline, self._xs, self._ys, self._clearance)
        slack = (self._geometry.fork.pocket - self._geometry.cube) / 2
        offset = xy(scenes["tool"]) - xy(scenes["object"])
        held = offset.clip(-slack, slack)
        cells = (xy(scenes["object"]) + held - (self._xs[0], self._ys[0])) / CELL
        aside, apart = np.abs(offset - held).T
        level = (self._geometry.fork.reach + self._geometry.cube * 0.75 + offset[:, 1]) / slack
        missed = (aside / slack).clip(0, 1) * level.clip(0, 1)
        return _interpolate(self._maps, cells) + 1.5 * (aside + apart) + _MISSED * missed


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
        if _layout(scenes[i]) != _layout(mapped[i]):
            mapped[i] = scenes[i]
            _draw(scenes[i], outline[0], xs, ys, clearance, maps[i])


@kernel
def _layout(scene: Record) -> float:
    """A number that changes when the target, an obstacle or a distractor does."""
    total = scene.target.x + math.pi * scene.target.y
    for i in range(scene.obstacle_count):
        total += (i + math.e) * (scene.obstacles[i].x + math.pi * scene.obstacles[i].y + scene.obstacles[i].yaw)
    for i in range(scene.distractor_count):
        total += (i + math.tau) * (scene.distractors[i].x + math.pi * scene.distractors[i].y)
    return total


@inline_kernel
def _cost(gap: float, clearance: float) -> float:
    near, inside = min(max(1 - gap / clearance, 0.0), 1.0), min(max((0.002 - gap) / 0.006, 0.0), 1.0)
    return CELL * (1 + _SQUEEZE * near * near + _BLOCKED * inside)


@kernel
def _draw(scene: Record, outline: Record, xs: np.ndarray, ys: np.ndarray, clearance: float, out: np.ndarray) -> None:
    """Dynamic programming from the target's row back to the near edge."""
    width, row_y, costs, gaps = len(xs), np.empty_like(xs), np.empty_like(xs), np.empty_like(xs)
    to_edge = np.minimum(xs - xs[_BORDER], xs[-1 - _BORDER] - xs) + np.float32(CELL / 2)
    for row in range(len(ys) - 1, -1, -1):
        here, past = out[row], ys[row] - scene.target.y
        if past > -CELL or row == len(ys) - 1:
            for i in range(width):
                here[i] = abs(xs[i] - scene.target.x) + max(-past, _OVERSHOOT * (past - CELL), 0.0)
            continue
        row_y[:], ahead = ys[row], out[row + 1]
        outline_gaps(scene.obstacles[: scene.obstacle_count], outline, xs, row_y, costs)
        for i in range(width):
            costs[i] = max(_cost(costs[i], clearance), _cost(to_edge[i], clearance / 2))
        if scene.distractor_count:
            outline_gaps(scene.distractors[: scene.distractor_count], outline, xs, row_y, gaps)
            for i in range(width):
                costs[i] += CELL * _SHOVE * min(max(0.5 - gaps[i] / clearance, 0.0), 1.0)
        for i in range(width):
            slanted = min(ahead[max(i - 1, 0)], ahead[min(i + 1, width - 1)]) + math.sqrt(2) * costs[i]
            here[i] = min(ahead[i] + costs[i], slanted)
        for i in range(1, width):
            here[i] = min(here[i], here[i - 1] + costs[i])
        for i in range(width - 2, -1, -1):
            here[i] = min(here[i], here[i + 1] + costs[i])


@kernel
def _interpolate(maps: np.ndarray, cells: np.ndarray) -> np.ndarray:
    values = np.empty(len(cells))
    for i in range(len(cells)):
        x, y = min(max(cells[i, 0], 0.0), maps.shape[2] - 1.001), min(max(cells[i, 1], 0.0), maps.shape[1] - 1.001)
        near, far, column = maps[i, int(y)], maps[i, int(y) + 1], int(x)
        u, v = x - column, y - int(y)
        values[i] = (1 - v) * ((1 - u) * near[column] + u * near[column + 1])
        values[i] += v * ((1 - u) * far[column] + u * far[column + 1])
    return values
