"""Grouping the points at a cube's height into connected areas, on a grid of bins seen from above."""

from __future__ import annotations

from typing import Iterator, NamedTuple

import cv2
import numpy as np

FEWEST_POINTS = 25  # On a cube's top.

# Lengths are in cube sides.
_LOWEST_TOP = 0.8  # Depth cameras read a small top low, more often than high.
_HIGHEST_TOP = 1.14
_BIN = 0.11
_LONGEST_CLUSTER = 12
_BORDER_BINS = round(1 / _BIN)  # Rays that pass within a side of a cluster help to find its edges.


class Cluster(NamedTuple):
    """One connected area at a cube's height, as indices of points."""

    nearby: np.ndarray  # Every point whose ray passes through the area or near it.
    members: np.ndarray  # The points that make the area.


def find_clusters(points: np.ndarray, ray_crossings: np.ndarray, side: float) -> Iterator[Cluster]:
    """Yield each area that could be the top of one cube, or of several that touch.

    Args:
        points: Shape (n, 3), in the table frame.
        ray_crossings: Where the ray to each point crosses the height of a cube's top, shape (n, 2).
        side: Of a cube, in metres.
    """
    heights = points[:, 2]
    level = np.flatnonzero((heights > _LOWEST_TOP * side) & (heights < _HIGHEST_TOP * side))
    if not len(level):
        return
    bin_size = _BIN * side
    origin = points[level, :2].min(axis=0) - _BORDER_BINS * bin_size
    level_bins = ((points[level, :2] - origin) / bin_size).astype(int)
    solid = _solid_bins(level_bins)
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(cv2.dilate(solid, None))
    level_labels = labels[tuple(level_bins.T)]

    ray_bins = ((ray_crossings - origin) / bin_size).astype(np.int32)
    nearby = _rays_near(solid, ray_bins)
    rows, columns = ray_bins[nearby].T
    for label in range(1, count):  # Label 0 is the background.
        column, row, width, height, _ = boxes[label]
        members = level[level_labels == label]
        if len(members) >= FEWEST_POINTS and max(width, height) * _BIN < _LONGEST_CLUSTER:
            within = _within_border(rows, row, height) & _within_border(columns, column, width)
            yield Cluster(nearby[within], members)


def _solid_bins(bins: np.ndarray) -> np.ndarray:
    """A grid that is 1 at these bins, with small holes filled, and without thin lines such as walls leave."""
    filled = np.zeros(bins.max(axis=0) + _BORDER_BINS + 1, np.uint8)
    filled[tuple(bins.T)] = 1
    closed = cv2.morphologyEx(filled, cv2.MORPH_CLOSE, None)
    return cv2.morphologyEx(closed, cv2.MORPH_OPEN, None)


def _rays_near(solid: np.ndarray, ray_bins: np.ndarray) -> np.ndarray:
    """The indices of the rays that pass within the border of a solid bin."""
    rows, columns = ray_bins.view(np.uint32).T  # Unsigned, a negative index is too large, which saves two tests.
    on_grid = np.flatnonzero((rows < solid.shape[0]) & (columns < solid.shape[1]))
    window = 2 * _BORDER_BINS + 1
    bordered = cv2.dilate(solid, np.ones((window, window), np.uint8))
    return on_grid[bordered[ray_bins[on_grid, 0], ray_bins[on_grid, 1]] > 0]


def _within_border(indices: np.ndarray, first: int, length: int) -> np.ndarray:
    return (indices > first - _BORDER_BINS) & (indices < first + length + _BORDER_BINS)
