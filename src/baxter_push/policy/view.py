"""From a raw camera picture to the 128x128 view that the network was trained on."""

from __future__ import annotations

import math
from typing import Tuple

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional as F

from baxter_push.settings import Settings
from baxter_push.task import camera
from baxter_push.task.geometry import PICTURE_SIZE

MAX_PICTURE_SIDE = 8192  # Pixels.
_Row = Tuple[float, float, float]
_MOST_SAMPLES = 2  # Along each axis. Each sample is itself a blend of four pixels.
_ASPECT_TOLERANCE = 0.01  # Relative: a camera's resolutions round its shape differently.


class View(Settings):
    """A camera's picture size, and the homography from the network's pixels to that camera's."""

    width: int = Field(gt=0, le=MAX_PICTURE_SIDE, description="Of the camera's pictures, in pixels")
    height: int = Field(gt=0, le=MAX_PICTURE_SIDE, description="Of the camera's pictures, in pixels")
    homography: Tuple[_Row, _Row, _Row] = Field(description="From the network's (column, row, 1) to the camera's")

    @classmethod
    def centred(cls, width: int, height: int, share: float = 1.0) -> View:
        """The view of a square in the middle of a picture.

        Args:
            width: The picture's, in pixels.
            height: The picture's, in pixels.
            share: The square's side, as a share of the largest that fits.
        """
        scale = share * min(width, height) / PICTURE_SIZE
        span = scale * (PICTURE_SIZE - 1)
        left = (width - 1 - span) / 2
        top = (height - 1 - span) / 2
        return cls(width=width, height=height, homography=((scale, 0, left), (0, scale, top), (0, 0, 1)))

    def fits(self, width: int, height: int) -> bool:
        """Whether a picture could be this camera's, at any resolution.

        Args:
            width: The picture's, in pixels.
            height: The picture's, in pixels.
        """
        return math.isclose(width / height, self.width / self.height, rel_tol=_ASPECT_TOLERANCE)


def _samples_per_pixel(homography: np.ndarray) -> int:
    """Along each axis: about as many as one of our pixels covers of the camera's, in the middle of the view."""
    neighbours = PICTURE_SIZE / 2 + np.array([(0, 0), (1, 0), (0, 1)])
    seen = camera.transform(homography, neighbours)
    covered = np.linalg.norm(seen[1:] - seen[0], axis=1).max()
    return int(np.clip(round(covered), 1, _MOST_SAMPLES))


class Warp(nn.Module):
    """From a camera's pictures (n, height, width, 3) to the network's (n, 128, 128, 3), as floats of the same levels.

    Where it shrinks them, it averages several samples for each pixel.

    Args:
        view: The camera's.
    """

    grid: Tensor

    def __init__(self, view: View) -> None:
        super().__init__()
        homography = np.array(view.homography)
        self._samples = _samples_per_pixel(homography)
        steps = (np.arange(PICTURE_SIZE * self._samples) + 0.5) / self._samples - 0.5
        our_pixels = np.stack(np.meshgrid(steps, steps), axis=-1)
        camera_pixels = camera.transform(homography, our_pixels)
        grid = (2 * camera_pixels + 1) / (view.width, view.height) - 1  # From -1 to 1, so that any resolution will do.
        self.register_buffer("grid", torch.tensor(grid[None], dtype=torch.float32), persistent=False)

    def forward(self, pictures: Tensor) -> Tensor:
        grid = self.grid.expand(pictures.shape[0], -1, -1, -1)
        channels_first = pictures.permute(0, 3, 1, 2).float()
        sampled = F.grid_sample(channels_first, grid, padding_mode="border", align_corners=False)
        return F.avg_pool2d(sampled, self._samples).permute(0, 2, 3, 1)


def as_tensor(pictures: np.ndarray) -> Tensor:
    """A user's ``pictures``, copied only if torch could not share them: if they are read-only, or a reversed view."""
    return torch.from_numpy(np.require(pictures, requirements=["C_CONTIGUOUS", "WRITEABLE"]))


def warped(warp: nn.Module, pictures: np.ndarray) -> np.ndarray:
    """A batch of pictures as the network sees them: uint8, shape (n, 128, 128, 3).

    Args:
        warp: A ``Warp``, or the identity.
        pictures: uint8, shape (n, height, width, 3).
    """
    levels = warp(as_tensor(pictures)).float()
    return levels.round().byte().contiguous().numpy()
