"""The part of a picture that shows the work-surface. It needs no torch."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from baxter_push.task import camera
from baxter_push.task.geometry import PICTURE_SIZE, Geometry

STRIDE = 4  # A patch's side, in pixels.
# A crop is a whole number of its encoder's coarsest strides.
_KEYPOINT_STRIDE = 2 * STRIDE
_MAP_STRIDE = 4 * STRIDE
_MARGIN = 0.035  # Metres of table round the work-surface.
_MAP_MARGINS_Y = (-0.09, 0.01)


class Crop(NamedTuple):
    """A rectangle of pixels. As in a slice, the right and bottom are just outside it."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def shape(self) -> tuple[int, int]:
        """Its rows and columns."""
        return self.bottom - self.top, self.right - self.left

    def of(self, pictures: Any) -> Any:
        """A view of that part of each of ``pictures``, whose shape starts with (n, 128, 128)."""
        return pictures[:, self.top : self.bottom, self.left : self.right]

    def patch_centres(self, stride: int = STRIDE) -> np.ndarray:
        """The (column, row) of each patch, whose side is ``stride`` pixels, row by row."""
        middle = (stride - 1) / 2
        columns = np.arange(self.left, self.right, stride) + middle
        rows = np.arange(self.top, self.bottom, stride) + middle
        return np.stack(np.meshgrid(columns, rows), axis=-1).reshape(-1, 2)

    def pixels_to_grid(self) -> np.ndarray:
        """The homography to ``grid_sample``'s coordinates, in which the crop runs from -1 to 1."""
        half_width = (self.right - self.left) / 2
        half_height = (self.bottom - self.top) / 2
        column = (self.right + self.left - 1) / 2
        row = (self.bottom + self.top - 1) / 2
        return np.array(
            [
                [1 / half_width, 0, -column / half_width],
                [0, 1 / half_height, -row / half_height],
                [0, 0, 1],
            ]
        )


def cube_plane_to_pixels(geometry: Geometry) -> np.ndarray:
    """The homography from (x, y) at the height of a cube's centre to the pixels of the camera of ``geometry``."""
    return camera.plane_to_pixels(camera.projection_of(geometry.camera), geometry.cube / 2)


def keypoint_crop(geometry: Geometry) -> Crop:
    """The keypoint encoder's crop, round the work-surface of ``geometry``."""
    edges = _bounds(geometry, (-_MARGIN, _MARGIN)).ravel()
    aligned_edges = np.round(edges / _KEYPOINT_STRIDE).astype(int) * _KEYPOINT_STRIDE
    return Crop(*aligned_edges.tolist())


def map_crop(geometry: Geometry) -> Crop:
    """The map encoder's crop for ``geometry``. It leaves more room behind the near edge, where the fork starts."""
    low, high = _bounds(geometry, _MAP_MARGINS_Y)
    size = np.maximum(np.round((high - low) / _MAP_STRIDE), 1).astype(int) * _MAP_STRIDE
    start = np.round((low + high - size) / 2 / STRIDE).astype(int) * STRIDE
    start = start.clip(0, PICTURE_SIZE - size)
    return Crop(*start.tolist(), *(start + size).tolist())


def _bounds(geometry: Geometry, margins_y: tuple[float, float]) -> np.ndarray:
    """The least and the greatest (column, row) of the work-surface and its margins."""
    xs = np.add(geometry.surface_x, (-_MARGIN, _MARGIN))
    ys = np.add(geometry.surface_y, margins_y)
    corners = np.array([(x, y) for x in xs for y in ys])
    pixels = camera.transform(cube_plane_to_pixels(geometry), corners).clip(0, PICTURE_SIZE)
    return np.array([pixels.min(0), pixels.max(0)])
