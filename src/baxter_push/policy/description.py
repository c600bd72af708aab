"""A scene of the paper's task as a vector: what the state learner reads, and what the pixel network learns to see.

It holds the positions of the tool, object and target, then the closeness of the obstacles at a grid of probes round
the tool: 0 where the loaded fork would clear them by 3 cm or more, 1 where it would touch, up to 2 inside them.
That reads the same for any number and shape of obstacles. A distractor reads as an obstacle up to a plateau just short
of touching, so it is gone round where there is room, and pushed through as the tightest of gaps where there is none.
"""

from __future__ import annotations

import numpy as np

from baxter_push.compiled import f32, kernel
from baxter_push.task.geometry import Geometry
from baxter_push.task.limits import require_paper_task
from baxter_push.task.scene import BODY, Record, bodies_of, distractors_in, object_in, obstacles_in, target_in
from baxter_push.task.shapes import outline_gaps

KEYPOINTS = ("tool", "object", "target")
POSITIONS = 2 * len(KEYPOINTS)  # How many numbers come before the probes.
CLOSE = 0.03  # The gap, in metres, below which closeness rises from 0.
_MOST_FOR_OBSTACLE = 2.0
_MOST_FOR_DISTRACTOR = 0.85

# The probes, in metres from the tool point. Rows are closer together near the tool.
COLUMNS = 0.008 * np.arange(-27, 28)
ROWS = np.array([-18, 0, 8, 17, 28, 42, 60, 80, 102, 126, 152, 180, 210]) / 1000
PROBES = np.array([(x, y) for y in ROWS for x in COLUMNS], np.float32)
DESCRIPTION_SIZE = POSITIONS + len(PROBES)
_PROBE_X, _PROBE_Y = np.ascontiguousarray(PROBES.T)
_NONE = np.zeros(0, BODY)


def describe(scenes: np.ndarray, geometry: Geometry, more_obstacles: np.ndarray = _NONE) -> np.ndarray:
    """The description of each scene.

    Args:
        scenes: Of the paper's task, shape (n,).
        geometry: Gives the loaded fork's outline.
        more_obstacles: An array of BODY, of any length, that every scene has besides its own.

    Returns:
        Shape (n, DESCRIPTION_SIZE), float32.
    """
    require_paper_task(scenes, "the state description")
    return _describe(scenes, more_obstacles, bodies_of(geometry.loaded_outline), _PROBE_X, _PROBE_Y)


@kernel
def _describe(
    scenes: np.ndarray, more_obstacles: np.ndarray, outline: np.ndarray, probe_x: np.ndarray, probe_y: np.ndarray
) -> np.ndarray:
    descriptions = np.empty((len(scenes), DESCRIPTION_SIZE), np.float32)
    xs = np.empty_like(probe_x)
    ys = np.empty_like(probe_x)
    gaps = np.empty_like(probe_x)
    for i in range(len(scenes)):
        scene = scenes[i]
        tool = scene.tool
        cube = object_in(scene)
        target = target_in(scene)
        descriptions[i, :POSITIONS] = (tool.x, tool.y, cube.x, cube.y, target.x, target.y)

        closeness = descriptions[i, POSITIONS:]
        for j in range(len(xs)):
            xs[j] = probe_x[j] + tool.x
            ys[j] = probe_y[j] + tool.y
            closeness[j] = 0
        _raise_closeness(obstacles_in(scene), _MOST_FOR_OBSTACLE, outline[0], xs, ys, gaps, closeness)
        if len(more_obstacles):
            _raise_closeness(more_obstacles, _MOST_FOR_OBSTACLE, outline[0], xs, ys, gaps, closeness)
        distractors = distractors_in(scene)
        if len(distractors):
            _raise_closeness(distractors, _MOST_FOR_DISTRACTOR, outline[0], xs, ys, gaps, closeness)
    return descriptions


@kernel
def _raise_closeness(
    bodies: np.ndarray,
    most: float,
    outline: Record,
    xs: np.ndarray,
    ys: np.ndarray,
    gaps: np.ndarray,
    closeness: np.ndarray,
) -> None:
    """Raise each probe's closeness to what ``bodies`` give it, up to ``most``. ``gaps`` is working space."""
    outline_gaps(bodies, outline, xs, ys, gaps)
    for j in range(len(closeness)):
        closeness[j] = max(closeness[j], min(f32(1) - f32(1 / CLOSE) * gaps[j], f32(most)))
