"""A scene as a vector: what the state learner reads, and what the pixel network learns to see.

It holds the positions of the tool, object and target, then the closeness of the obstacles at a grid of probes round
the tool: 0 where the loaded fork would clear them by 3 cm or more, 1 where it would touch, up to 2 inside them.
That reads the same for any number and shape of obstacles.
"""

from __future__ import annotations

import numpy as np

from baxter_push.compiled import kernel
from baxter_push.task.geometry import Task
from baxter_push.task.scene import bodies_of
from baxter_push.task.shapes import outline_gaps

KEYPOINTS = ("tool", "object", "target")
POSITIONS = 2 * len(KEYPOINTS)
CLOSE = 0.03
_SIDEWAYS = np.array([7, 14, 22, 32, 44, 58, 74, 92, 112, 134, 158, 184, 212]) / 1000
_FORWARDS = np.array([-18, 0, 8, 17, 28, 42, 60, 82, 108, 138, 170, 205]) / 1000
PROBES = np.array([(x, y) for y in _FORWARDS for x in (*-_SIDEWAYS[::-1], 0, *_SIDEWAYS)], np.float32)
DESCRIPTION_SIZE = POSITIONS + len(PROBES)


def describe(scenes: np.ndarray, task: Task) -> np.ndarray:
    """Shape (n, DESCRIPTION_SIZE), float32."""
    return _describe(scenes, bodies_of(task.loaded_outline), *np.ascontiguousarray(PROBES.T))


@kernel
def _describe(scenes: np.ndarray, outline: np.ndarray, probe_x: np.ndarray, probe_y: np.ndarray) -> np.ndarray:
    out = np.empty((len(scenes), DESCRIPTION_SIZE), np.float32)
    for i in range(len(scenes)):
        scene, closeness = scenes[i], out[i, POSITIONS:]
        out[i, :POSITIONS] = scene.tool.x, scene.tool.y, scene.object.x, scene.object.y, scene.target.x, scene.target.y
        outline_gaps(scene, outline[0], probe_x + scene.tool.x, probe_y + scene.tool.y, closeness)
        for j in range(len(closeness)):
            closeness[j] = min(max(1 - closeness[j] / CLOSE, 0), 2)
    return out
