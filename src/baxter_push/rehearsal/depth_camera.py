"""The fake's Kinect: the stand-in lab's, but late, and poor on black."""

from __future__ import annotations

import cv2
import numpy as np

from baxter_push.sim import kinect
from baxter_push.sim.labs import lab_named
from baxter_push.task.geometry import Geometry

LATENCY = 0.3  # Seconds between taking a frame and stamping it.
WARM_UP = 1.0  # It streams only while it has a subscriber, and takes this long to start.
_BLACK = 40  # Darker than this level, a surface returns little light.
_LOST_SHARE = 0.6
_TOO_FAR = 0.008
_NOISE = 0.006


def take_cloud(scenes: np.ndarray, geometry: Geometry, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """An organised cloud of ``scenes``, shape (1,), and its colours. On black, points are lost or err."""
    depth, colour = kinect.trace(*kinect.solids_of(scenes[0], geometry, lab_named("similar", geometry)))
    black = cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY) < _BLACK
    points, seen = kinect.measure(depth, colour, rng)
    count = int(black.sum())
    errors = np.where(rng.random(count) < _LOST_SHARE, np.nan, rng.normal(_TOO_FAR, _NOISE, count))
    points[black] *= (1 + errors / points[black, 2])[:, None]
    return points, seen
