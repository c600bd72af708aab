"""The fake's Kinect: the stand-in lab's, but late, and poor on black."""

from __future__ import annotations

import cv2
import numpy as np

from baxter_push.sim import kinect
from baxter_push.sim.labs import lab_named
from baxter_push.task.geometry import Geometry
from baxter_push.task.palette_settings import PaletteSettings

LATENCY = 0.3  # Seconds between taking a frame and stamping it.
WARM_UP = 1.0  # It streams only while it has a subscriber, and takes this many seconds to start.
_BLACK = 40  # Darker than this level, a surface returns little light.
_LOST_SHARE = 0.6  # Of the points on black.
_TOO_FAR = 0.008  # Metres: the mean error in depth of the rest.
_NOISE = 0.006  # Metres: that error's standard deviation.


def take_cloud(
    scenes: np.ndarray, geometry: Geometry, rng: np.random.Generator, palette: PaletteSettings | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """One frame. On black, points are lost or err.

    Args:
        scenes: What is on the table, shape (1,).
        geometry: Gives the table and the fork.
        rng: Draws the noise.
        palette: The colours of the things on the table, where they are not the stand-in lab's.

    Returns:
        An organised cloud in metres, shape (height, width, 3), with NaN where a point is lost, and its RGB picture.
    """
    solids = kinect.solids_of(scenes[0], geometry, lab_named("similar", geometry, palette))
    depth, colour = kinect.trace(*solids)
    black = cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY) < _BLACK
    points, seen = kinect.measure(depth, colour, rng)
    count = int(black.sum())
    lost = rng.random(count) < _LOST_SHARE
    errors = np.where(lost, np.nan, rng.normal(_TOO_FAR, _NOISE, count))
    points[black] *= (1 + errors / points[black, 2])[:, None]
    return points, seen
