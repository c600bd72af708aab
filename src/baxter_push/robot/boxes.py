"""The boxes that stand for the fork and the table in meshes and in collision checks."""

from __future__ import annotations

import itertools

import numpy as np

from baxter_push.task.geometry import Box, Geometry

TABLE_THICKNESS = 0.04  # Metres.


def corners_of(box: Box) -> np.ndarray:
    """The corners of ``box``, shape (8, 3)."""
    signs = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
    return box.centre + signs * box.size


def table_box(geometry: Geometry, border: float, heights: tuple[float, float]) -> Box:
    """A slab under the work-surface, in the table frame.

    Args:
        geometry: Gives the work-surface.
        border: How far the slab passes it on every side, in metres.
        heights: Of the slab's underside and its top, in metres.
    """
    left, right = geometry.surface_x
    near, far = geometry.surface_y
    return Box.spanning((left - border, right + border), (near - border, far + border), heights)
