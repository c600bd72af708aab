"""Measuring the fork in a cloud. Its stem shows whether the Kinect has moved, and its prongs how high the table is."""

from __future__ import annotations

import numpy as np

from baxter_push.task.geometry import Geometry

_STEM_BOTTOM = 0.45  # Of the hand's height: above the cubes.
_STEM_TOP = 0.75  # Of the hand's height: below the wrist.
_STEM_SEARCH = 2  # Stem widths from where it should be.
_FEWEST_STEM_POINTS = 20

_PRONG_SLACK = (0.006, 0.0)  # Metres added to the width and length of a prong, which is about two pixels wide.
_PRONG_HEIGHT_SEARCH = 0.02  # Metres from where its top should be.
_HEIGHT_STEP = 1e-4  # Metres between the heights that are tried.
_HEIGHT_NOISE = 0.003  # Metres: the width of the kernel that smooths the heights.


def stem_offset(points: np.ndarray, tool: np.ndarray, geometry: Geometry) -> np.ndarray | None:
    """Measure how far from its true axis the stem is seen. Only its near side shows, so this is never zero.

    Args:
        points: Shape (n, 3), in the table frame.
        tool: The tool's (x, y), as the arm measures it.
        geometry: The fork's shape.

    Returns:
        The offset (x, y) in metres, or None if the stem is not seen.
    """
    heights = points[:, 2]
    hand_height = geometry.fork.hand_height
    level_with_stem = (heights > _STEM_BOTTOM * hand_height) & (heights < _STEM_TOP * hand_height)
    offsets = points[level_with_stem, :2] - tool - geometry.hand_offset[:2]
    near = offsets[np.linalg.norm(offsets, axis=1) < _STEM_SEARCH * geometry.fork.stem]
    if len(near) < _FEWEST_STEM_POINTS:
        return None
    return np.median(near, axis=0)


def prong_heights(points: np.ndarray, tool: np.ndarray, cube: np.ndarray, geometry: Geometry) -> np.ndarray:
    """The heights, in metres, of the points over the prong that is clear of the cube.

    Args:
        points: Shape (n, 3), in the table frame.
        tool: The tool's (x, y).
        cube: The (x, y) of the cube in the fork.
        geometry: The fork's shape.
    """
    prong = geometry.tool_parts["left_prong" if cube[0] > tool[0] else "right_prong"]
    offsets = points[:, :2] - tool - prong.centre[:2]
    over_prong = (np.abs(offsets) < np.add(prong.size[:2], _PRONG_SLACK) / 2).all(axis=1)
    near_its_top = np.abs(points[:, 2] - geometry.fork.height[1]) < _PRONG_HEIGHT_SEARCH
    return points[over_prong & near_its_top, 2]


def commonest_height(heights: np.ndarray) -> float:
    """The height of a prong's top. Flying pixels and the prong's sides only trail away below it.

    Args:
        heights: Shape (n,), in metres.
    """
    candidates = np.arange(heights.min(), heights.max() + _HEIGHT_STEP, _HEIGHT_STEP)
    deviations = (heights - candidates[:, None]) / _HEIGHT_NOISE
    density = np.exp(-(deviations**2)).sum(axis=1)
    return float(candidates[density.argmax()])
