"""The convolutional network that reads a scene's description off a picture."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from baxter_push.policy.cropping import STRIDE, Crop, cube_plane_to_pixels, keypoint_crop
from baxter_push.policy.description import KEYPOINTS, POSITIONS, PROBES
from baxter_push.policy.sight import FOCUS, VOTE_SHARPNESS
from baxter_push.task import camera
from baxter_push.task.geometry import Geometry

if TYPE_CHECKING:
    from baxter_push.policy.map_encoder import TableMaps


# Levels of 0 to 255 become inputs of about -2 to 2.
_LEVEL_SCALE = 1 / 64
_LEVEL_OFFSET = 1.75

# The last convolution's channels: a heat map and two offsets for each keypoint, the closeness, and some spare.
_MAP_CHANNELS = 16
_CLOSENESS_UPSCALE = 2  # The closeness map has this many squares along each side of a patch.
_USED_CHANNELS = (len(KEYPOINTS), POSITIONS, _CLOSENESS_UPSCALE**2)
KEYPOINT_CHANNELS = sum(_USED_CHANNELS)
_HEAT_SCALE = 4
_OFFSET_SCALE = 0.02  # Metres.


class Encoding(NamedTuple):
    """What the encoder reads off a batch of n pictures. Positions are in metres, in the table frame."""

    description: Tensor  # (n, DESCRIPTION_SIZE)
    logits: Tensor  # (n, keypoints, patches + 1): where each keypoint is; the last means nowhere.
    votes: Tensor  # (n, keypoints, 2, patches): each patch's estimate of its position.
    maps: TableMaps | None = None  # If the encoder draws them.

    @property
    def positions(self) -> Tensor:
        """Of the tool, the cube and the target, shape (n, keypoints, 2)."""
        return self.description[:, :POSITIONS].reshape(-1, len(KEYPOINTS), 2)

    def certainty(self) -> Tensor:
        """The least, over the keypoints, of the probability that it is where it was put. Shape (n,)."""
        agreeing = (self.votes - self.positions[..., None]).square().sum(2) < FOCUS**2
        patch_probabilities = self.logits.softmax(2)[..., :-1]
        return (patch_probabilities * agreeing).sum(2).amin(1)


def as_channels(pictures: Tensor) -> Tensor:
    """A convolution's input, shape (n, 3, height, width).

    Args:
        pictures: Levels of 0 to 255, shape (n, height, width, 3).
    """
    levels = pictures.to(torch.float32, copy=True)
    return levels.mul_(_LEVEL_SCALE).sub_(_LEVEL_OFFSET).permute(0, 3, 1, 2)


class BaseEncoder(nn.Module):
    """From pictures (n, 128, 128, 3) to an ``Encoding``. A subclass brings the convolutions.

    Each patch of 4x4 pixels votes for the keypoints, and a closeness map is read at the probes round the tool. It
    looks only at the part of the picture that shows the work-surface.

    Args:
        geometry: The task's, whose camera says where on the table each patch is.
        crop: The part of each picture that it looks at.

    Attributes:
        patch_centres: Where each patch is at each keypoint's height, in metres, shape (keypoints, 2, patches).
        unlabelled: Set it to let the Q-values' loss move the keypoints, when nothing else will.
    """

    patch_centres: Tensor
    to_grid: Tensor
    probes: Tensor

    def __init__(self, geometry: Geometry, crop: Crop) -> None:
        super().__init__()
        self.nowhere = nn.Parameter(torch.zeros(len(KEYPOINTS), 1))
        self.unlabelled = False

        projection = camera.projection_of(geometry.camera)
        cube_plane = cube_plane_to_pixels(geometry)
        table_plane = camera.plane_to_pixels(projection, 0.0)
        keypoint_planes = [cube_plane, cube_plane, table_plane]  # The target is flat.
        self.crop = crop
        patch_centres = camera.transform(np.linalg.inv(keypoint_planes), self.crop.patch_centres())
        to_grid = self.crop.pixels_to_grid() @ cube_plane
        self._register_constant("patch_centres", patch_centres.transpose(0, 2, 1))
        self._register_constant("to_grid", to_grid.T)
        self._register_constant("probes", PROBES)

    def _register_constant(self, name: str, value: np.ndarray) -> None:
        self.register_buffer(name, torch.tensor(value, dtype=torch.float32).contiguous(), persistent=False)

    def feature_maps(self, pictures: Tensor) -> Tensor:
        """The last hidden convolution's output for ``pictures``, shape (n, channels, rows, columns of patches)."""
        raise NotImplementedError

    def _read(self, maps: Tensor) -> Encoding:
        heat, offsets, closeness = maps.split(list(_USED_CHANNELS), dim=1)
        heat = _HEAT_SCALE * heat.flatten(2)
        votes = self.patch_centres + _OFFSET_SCALE * offsets.reshape(-1, *self.patch_centres.shape)
        voting_heat = heat if self.unlabelled else heat.detach()
        vote_weights = (VOTE_SHARPNESS * voting_heat).softmax(2)
        positions = (vote_weights[:, :, None] * votes).sum(3)

        probed = self._probe(closeness, tool=positions[:, :1].detach())
        nowhere = torch.zeros_like(heat[..., :1]) + _HEAT_SCALE * self.nowhere
        logits = torch.cat([heat, nowhere], dim=2)
        description = torch.cat([positions.flatten(1), probed], dim=1)
        return Encoding(description, logits, votes)

    def _probe(self, closeness: Tensor, tool: Tensor) -> Tensor:
        """Read the closeness channels at the probes round the tool, whose position has shape (n, 1, 2)."""
        homogeneous = (tool + self.probes) @ self.to_grid[:2] + self.to_grid[2]
        grid = (homogeneous[..., :2] / homogeneous[..., 2:])[:, None]
        closeness_map = F.pixel_shuffle(closeness, _CLOSENESS_UPSCALE)
        return F.grid_sample(closeness_map, grid, align_corners=False).flatten(1)


class KeypointEncoder(BaseEncoder):
    """A small encoder, which knows the things on the table by the colours that it was trained on.

    Args:
        geometry: The task's.
        width: The channels of its convolutions.
    """

    def __init__(self, geometry: Geometry, width: int) -> None:
        super().__init__(geometry, keypoint_crop(geometry))
        self.stem = nn.Conv2d(3, width, STRIDE, STRIDE)
        self.fine = nn.Conv2d(width, width, 3, padding=1)
        self.down = nn.Conv2d(width, width, 3, 2, padding=1)
        self.coarse = nn.Conv2d(width, width, 3, padding=1)
        self.mix = nn.Conv2d(width, width, 3, padding=1)
        self.maps = nn.Conv2d(width, _MAP_CHANNELS, 1)

    def feature_maps(self, pictures: Tensor) -> Tensor:
        """The last hidden convolution's output, shape (n, width, rows of patches, columns of patches).

        Args:
            pictures: Levels of 0 to 255, shape (n, 128, 128, 3).
        """
        patches = self.stem(as_channels(self.crop.of(pictures))).relu_()
        detail = self.fine(patches).relu_()
        halved = self.down(detail).relu_()
        context = self.coarse(halved).relu_()
        return self.mix(detail + F.interpolate(context, scale_factor=2.0)).relu_()

    def forward(self, pictures: Tensor) -> Encoding:
        maps = self.maps(self.feature_maps(pictures))
        with torch.autocast(maps.device.type, enabled=False):
            return self._read(maps.to(torch.float32, memory_format=torch.contiguous_format)[:, :KEYPOINT_CHANNELS])
