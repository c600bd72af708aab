"""Whether the loaded fork can travel from the paper's object to its target without moving backwards."""

from __future__ import annotations

import numpy as np

from baxter_push.compiled import kernel
from baxter_push.task.geometry import Geometry
from baxter_push.task.limits import require_paper_task
from baxter_push.task.scene import Record, bodies_of, object_in, obstacles_in, target_in
from baxter_push.task.shapes import outline_gaps

GROWTH = 0.005  # Metres added to each side of the loaded fork's outline.
_SQUARE = 0.0025  # The side of the search grid's squares, in metres.


def solvable(scenes: np.ndarray, geometry: Geometry) -> np.ndarray:
    """Whether the grown outline has a way through, with the tool point always on the work-surface.

    Args:
        scenes: Of the paper's task, shape (n,).
        geometry: Gives the work-surface and the outline.

    Returns:
        Flags, shape (n,).
    """
    require_paper_task(scenes, "the test of solvability")
    outline = bodies_of(geometry.loaded_outline)
    outline["half_x"] += GROWTH
    outline["half_y"] += GROWTH
    left, right = geometry.surface_x
    columns = np.arange(left, right + _SQUARE / 2, _SQUARE, dtype=np.float32)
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
    cube = object_in(scene)
    target = target_in(scene)
    obstacles = obstacles_in(scene)
    ys = np.empty_like(columns)
    gaps = np.empty_like(columns)
    reached = np.zeros(len(columns), np.bool_)
    reached[np.argmin(np.abs(columns - cube.x))] = True
    rows = round((target.y - cube.y) / _SQUARE)
    for row in range(rows + 1):
        ys[:] = cube.y + row * _SQUARE
        outline_gaps(obstacles, outline, columns, ys, gaps)
        for i in range(len(columns)):
            reached[i] = gaps[i] > 0 and (reached[i] or (i > 0 and reached[i - 1]))
        for i in range(len(columns) - 2, -1, -1):
            reached[i] |= gaps[i] > 0 and reached[i + 1]
    return rows >= 0 and reached[np.argmin(np.abs(columns - target.x))]
