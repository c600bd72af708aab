"""A scene as a vector: what the state learner reads, and what the pixel network learns to see.

It holds the positions of the tool, object and target, then the closeness of the obstacles at a grid of probes round
the tool: 0 where the loaded fork would clear them by 3 cm or more, 1 where it would touch, up to 2 inside them.
That reads the same for any number and shape of obstacles. A distractor reads as an obstacle up to a plateau just short
of touching, so it is gone round where there is room, and pushed through as the tightest of gaps where there is none.
"""

from __future__ import annotations

import numpy as np

from baxter_push.compiled import kernel
from baxter_push.task.geometry import Geometry
from baxter_push.task.scene import Record, bodies_of
from baxter_push.task.shapes import outline_gaps

KEYPOINTS = ("tool", "object", "target")
POSITIONS = 2 * len(KEYPOINTS)
CLOSE = 0.03
_INSIDE, _DISTRACTOR = 2.0, 0.85
COLUMNS = 0.008 * np.arange(-27, 28)
ROWS = np.array([-18, 0, 8, 17, 28, 42, 60, 80, 102, 126, 152, 180, 210]) / 1000
PROBES = np.array([(x, y) for y in ROWS for x in COLUMNS], np.float32)
DESCRIPTION_SIZE = POSITIONS + len(PROBES)


def describe(scenes: np.ndarray, geometry: Geometry) -> np.ndarray:
    """Shape (n, DESCRIPTION_SIZE), float32."""
    return _describe(scenes, bodies_of(geometry.loaded_outline), *np.ascontiguousarray(PROBES.T))


@kernel
def _describe(scenes: np.ndarray, outline: np.ndarray, probe_x: np.ndarray, probe_y: np.ndarray) -> np.ndarray:
    out = np.empty((len(scenes), DESCRIPTION_SIZE), np.float32)
    xs, ys, gaps = np.empty_like(probe_x), np.empty_like(probe_x), np.empty_like(probe_x)
    for i in range(len(scenes)):
        scene, closeness = scenes[i], out[i, POSITIONS:]
        out[i, :POSITIONS] = scene.tool.x, scene.tool.y, scene.object.x, scene.object.y, scene.target.x, scene.target.y
        for j in range(len(xs)):
            xs[j], ys[j], closeness[j] = probe_x[j] + scene.tool.x, probe_y[j] + scene.tool.y, 0
        _mark(scene.obstacles[: scene.obstacle_count], _INSIDE, outline[0], xs, ys, gaps, closeness)
        if scene.distractor_count:
            _mark(scene.distractors[: scene.distractor_count], _DISTRACTOR, outline[0], xs, ys, gaps, closeness)
    return out


@kernel
def _mark(
    bodies: np.ndarray,
    most: float,
    outline: Record,
    xs: np.ndarray,
    ys: np.ndarray,
    gaps: np.ndarray,
    out: np.ndarray,
) -> None:
    outline_gaps(bodies, outline, xs, ys, gaps)
    one, scale, top = np.float32(1), np.float32(1 / CLOSE), np.float32(most)
    for j in range(len(out)):
        out[j] = max(out[j], min(one - scale * gaps[j], top))
