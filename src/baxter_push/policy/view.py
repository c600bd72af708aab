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

MAX_PICTURE_SIDE = 8192
_Row = Tuple[float, float, float]
_MOST_SAMPLES = 2  # Along each axis. Each sample is itself a blend of four pixels.


class View(Settings):
    """A camera's picture size, and the homography from the network's pixels to that camera's."""

    width: int = Field(gt=0, le=MAX_PICTURE_SIDE)
    height: int = Field(gt=0, le=MAX_PICTURE_SIDE)
    homography: Tuple[_Row, _Row, _Row]

    @classmethod
    def centred(cls, width: int, height: int, share: float = 1.0) -> View:
        """A square in the middle of a picture of this size, whose side is that ``share`` of the largest."""
        scale = share * min(width, height) / PICTURE_SIZE
        x, y = (np.array([width, height]) - 1 - scale * (PICTURE_SIZE - 1)) / 2
        return cls(width=width, height=height, homography=((scale, 0, x), (0, scale, y), (0, 0, 1)))

    def fits(self, width: int, height: int) -> bool:
        """Whether a picture could be this camera's, at any resolution."""
        return math.isclose(width / height, self.width / self.height, rel_tol=0.01)


class Warp(nn.Module):
    """Applies a View to pictures (n, height, width, 3), averaging several samples a pixel where it shrinks them."""

    grid: Tensor

    def __init__(self, view: View) -> None:
        super().__init__()
        homography, middle = np.array(view.homography), PICTURE_SIZE / 2
        around = camera.transform(homography, middle + np.array([(0, 0), (1, 0), (0, 1)]))
        self._samples = int(np.clip(round(np.linalg.norm(around[1:] - around[0], axis=1).max()), 1, _MOST_SAMPLES))
        steps = (np.arange(PICTURE_SIZE * self._samples) + 0.5) / self._samples - 0.5
        source = camera.transform(homography, np.stack(np.meshgrid(steps, steps), axis=-1))
        grid = (2 * source + 1) / (view.width, view.height) - 1
        self.register_buffer("grid", torch.tensor(grid[None], dtype=torch.float32), persistent=False)

    def forward(self, pictures: Tensor) -> Tensor:
        grid = self.grid.expand(pictures.shape[0], -1, -1, -1)
        sampled = F.grid_sample(pictures.permute(0, 3, 1, 2).float(), grid, padding_mode="border", align_corners=False)
        return F.avg_pool2d(sampled, self._samples).permute(0, 2, 3, 1)


def warped(warp: nn.Module, pictures: np.ndarray) -> np.ndarray:
    """A batch of uint8 pictures, warped."""
    return warp(torch.from_numpy(pictures)).float().round().byte().contiguous().numpy()
