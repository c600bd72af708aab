"""Whether the loaded fork can travel from the object to the target without moving backwards."""

from __future__ import annotations

import numpy as np

from baxter_push.compiled import kernel
from baxter_push.task.geometry import Geometry
from baxter_push.task.scene import Record, bodies_of
from baxter_push.task.shapes import outline_gaps

GROWTH = 0.005
_CELL = 0.0025


def solvable(scenes: np.ndarray, geometry: Geometry) -> np.ndarray:
    """One flag a scene. The outline is grown by 5 mm and the tool point stays on the work-surface."""
    outline = bodies_of(geometry.loaded_outline)
    outline["half_x"] += GROWTH
    outline["half_y"] += GROWTH
    columns = np.arange(geometry.surface_x[0], geometry.surface_x[1] + _CELL / 2, _CELL, dtype=np.float32)
    return _all_solvable(scenes, outline, columns)


@kernel
def _all_solvable(scenes: np.ndarray, outline: np.ndarray, columns: np.ndarray) -> np.ndarray:
    flags = np.empty(len(scenes), np.bool_)
    for i in range(len(scenes)):
        flags[i] = _sweep(scenes[i], outline[0], columns)
    return flags


@kernel
def _sweep(scene: Record, outline: Record, columns: np.ndarray) -> bool:
    """Carry the set of reachable columns forward, a row at a time."""
    reached = np.zeros(len(columns), np.bool_)
    reached[np.argmin(np.abs(columns - scene.object.x))] = True
    ys, gaps = np.empty_like(columns), np.empty_like(columns)
    rows = round((scene.target.y - scene.object.y) / _CELL)
    for row in range(rows + 1):
        ys[:] = scene.object.y + row * _CELL
        outline_gaps(scene.obstacles[: scene.obstacle_count], outline, columns, ys, gaps)
        for i in range(len(columns)):
            reached[i] = gaps[i] > 0 and (reached[i] or (i > 0 and reached[i - 1]))
        for i in range(len(columns) - 2, -1, -1):
            reached[i] |= gaps[i] > 0 and reached[i + 1]
    return rows >= 0 and reached[np.argmin(np.abs(columns - scene.target.x))]
