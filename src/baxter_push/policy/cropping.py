"""The part of a picture that shows the work-surface. It needs no torch."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from baxter_push.task import camera
from baxter_push.task.geometry import PICTURE_SIZE, Geometry

STRIDE = 4  # A patch's side, in pixels.
MAP_STRIDE = 4 * STRIDE  # That of the map encoder's coarsest convolutions.
_MARGIN = 0.035  # Metres of table round the work-surface.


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


def crop_to_surface(geometry: Geometry, multiple: int) -> Crop:
    """The crop round the work-surface of ``geometry``, whose edges are at a ``multiple`` of pixels."""
    plane_to_pixels = cube_plane_to_pixels(geometry)
    xs = np.add(geometry.surface_x, (-_MARGIN, _MARGIN))
    ys = np.add(geometry.surface_y, (-_MARGIN, _MARGIN))
    corners = np.array([(x, y) for x in xs for y in ys])
    pixels = camera.transform(plane_to_pixels, corners).clip(0, PICTURE_SIZE)
    edges = np.concatenate([pixels.min(0), pixels.max(0)])
    aligned_edges = np.round(edges / multiple).astype(int) * multiple
    return Crop(*aligned_edges.tolist())
