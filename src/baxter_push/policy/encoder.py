"""The convolutional network that reads a scene's description off a picture."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from baxter_push.policy.description import KEYPOINTS, PROBES
from baxter_push.task import camera
from baxter_push.task.geometry import PICTURE_SIZE, Geometry

STRIDE = 4
_MARGIN = 0.035  # Of table round the work-surface.
_OFFSET_SCALE = 0.02
_FOCUS = 0.04


class Encoding(NamedTuple):
    description: Tensor  # (n, DESCRIPTION_SIZE)
    logits: Tensor  # (n, keypoints, cells + 1): where each keypoint is; the last means nowhere.
    votes: Tensor  # (n, keypoints, 2, cells): each cell's estimate of its position.

    @property
    def positions(self) -> Tensor:
        """Shape (n, keypoints, 2)."""
        return self.description[:, : 2 * len(KEYPOINTS)].reshape(-1, len(KEYPOINTS), 2)

    def certainty(self) -> Tensor:
        """The least, over the keypoints, of the probability that it is where it was put."""
        near = (self.votes - self.positions[..., None]).square().sum(2) < _FOCUS**2
        return (self.logits.softmax(2)[..., :-1] * near).sum(2).amin(1)


def as_channels(pictures: Tensor) -> Tensor:
    """From levels of 0 to 255, channels last, to a convolution's input."""
    return pictures.to(torch.float32, copy=True).mul_(1 / 64).sub_(1.75).permute(0, 3, 1, 2)


class KeypointEncoder(nn.Module):
    """Each cell of a quarter-size map votes for the keypoints; a closeness map is read at the probes round the tool.

    It looks only at the part of the picture that shows the work-surface.
    """

    cells: Tensor
    to_grid: Tensor
    probes: Tensor

    def __init__(self, geometry: Geometry, width: int) -> None:
        super().__init__()
        self.stem = nn.Conv2d(3, width, STRIDE, STRIDE)
        self.fine = nn.Conv2d(width, width, 3, padding=1)
        self.down = nn.Conv2d(width, width, 3, 2, padding=1)
        self.coarse = nn.Conv2d(width, width, 3, padding=1)
        self.mix = nn.Conv2d(width, width, 3, padding=1)
        self.maps = nn.Conv2d(width, 16, 1)
        self.nowhere = nn.Parameter(torch.zeros(len(KEYPOINTS), 1))
        self.unlabelled = False  # Set it to let the Q-values' loss move the keypoints, when nothing else will.
        self._lay_out(geometry)

    def _lay_out(self, geometry: Geometry) -> None:
        projection = camera.projection_of(geometry.camera)
        raised, flat = (camera.plane_to_pixels(projection, height) for height in (geometry.cube / 2, 0.0))
        xs, ys = np.add([geometry.surface_x, geometry.surface_y], (-_MARGIN, _MARGIN))
        pixels = camera.transform(raised, np.array([(x, y) for x in xs for y in ys])).clip(0, PICTURE_SIZE)
        block = 2 * STRIDE
        low, high = (np.round(edge / block).astype(int) * block for edge in (pixels.min(0), pixels.max(0)))
        self._columns, self._rows = (slice(int(a), int(b)) for a, b in zip(low, high))
        columns, rows = (np.arange(a, b, STRIDE) + (STRIDE - 1) / 2 for a, b in zip(low, high))
        centres = np.stack(np.meshgrid(columns, rows), axis=-1).reshape(-1, 2)
        cells = camera.transform(np.linalg.inv([raised, raised, flat]), centres)
        (half_x, half_y), (x, y) = (high - low) / 2, (high + low - 1) / 2
        to_grid = np.array([[1 / half_x, 0, -x / half_x], [0, 1 / half_y, -y / half_y], [0, 0, 1]]) @ raised
        for name, value in (("cells", cells.transpose(0, 2, 1)), ("to_grid", to_grid.T), ("probes", PROBES)):
            self.register_buffer(name, torch.tensor(value, dtype=torch.float32).contiguous(), persistent=False)

    def feature_maps(self, pictures: Tensor) -> Tensor:
        x = self.fine(self.stem(as_channels(pictures[:, self._rows, self._columns])).relu_()).relu_()
        context = self.coarse(self.down(x).relu_()).relu_()
        return self.mix(x + F.interpolate(context, scale_factor=2.0)).relu_()

    def forward(self, pictures: Tensor) -> Encoding:
        maps = self.maps(self.feature_maps(pictures))
        with torch.autocast(maps.device.type, enabled=False):
            return self._read(maps.to(torch.float32, memory_format=torch.contiguous_format))

    def _read(self, maps: Tensor) -> Encoding:
        count = len(KEYPOINTS)
        heat, offsets, closeness, _ = maps.split([count, 2 * count, 4, 12 - 3 * count], dim=1)
        heat = 4 * heat.flatten(2)
        votes = self.cells + _OFFSET_SCALE * offsets.reshape(-1, *self.cells.shape)
        positions = ((2 * (heat if self.unlabelled else heat.detach())).softmax(2)[:, :, None] * votes).sum(3)
        seen = (positions[:, :1].detach() + self.probes) @ self.to_grid[:2] + self.to_grid[2]
        grid = (seen[..., :2] / seen[..., 2:])[:, None]
        probed = F.grid_sample(F.pixel_shuffle(closeness, 2), grid, align_corners=False).flatten(1)
        logits = torch.cat([heat, torch.zeros_like(heat[..., :1]) + 4 * self.nowhere], dim=2)
        return Encoding(torch.cat([positions.flatten(1), probed], dim=1), logits, votes)
