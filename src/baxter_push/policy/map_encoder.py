"""The convolutional network that maps the table: whatever stands on it, hangs over it, or cannot be seen."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from baxter_push.policy.cropping import STRIDE, map_crop
from baxter_push.policy.encoder import KEYPOINT_CHANNELS, BaseEncoder, Encoding
from baxter_push.policy.sight import CUBE
from baxter_push.task.geometry import Geometry
from baxter_push.task.palette_settings import PaletteSettings

_PRIMARIES = ((1.0, 0.0), (-0.5, 0.866), (-0.5, -0.866))  # Red, green and blue on the colour wheel.
_DARKEST_LEVEL = 8.0  # Of 255. It is added to a picture's mean, so that a black one is not amplified without end.
_NOISE_FLOOR = 0.15  # Of that mean. It is added to a pixel's brightness, so that dark noise has no strong hue.
_LEVEL_SCALE = 2.0
_LIKENESS_SCALE = 4.0
# Each likeness channel: the colour that it looks for, as a row of `hues_of`, and the degrees of hue at which it is 0.
_LIKENESSES = ((0, 52.0), (0, 24.0), (1, 48.0), (2, 32.0))
_INPUT_CHANNELS = 8  # Red, green, blue, the brightest of them, and the likenesses.
_OBJECT_LIKENESS = 4  # The channel that looks broadly for the object's hue.
_LEAST_LIKENESS = 0.3  # Of a patch that shows some of the cube. A plain blue one has ten times this.
_NO_CUBE_HEAT = 4.0  # Taken off the cube's heat map where there is none of its hue.
_PLACE_SCALE = 5.0  # Per metre.

_HIDDEN_UPSCALE = 2
# After the keypoints' channels: standing, hidden, overhead, pushable, and the cube's yaw.
_MAP_CHANNELS = (STRIDE**2, _HIDDEN_UPSCALE**2, 1, 1, 2)
_OUTPUT_CHANNELS = 40  # With some spare, to fill whole vector instructions.
_LOGIT_SCALE = 4.0
_LOGIT_OFFSET = -3.0  # Most of every map is empty.
_OUTPUT_GAIN = 0.1  # Of the last layer's first weights.


class TableMaps(NamedTuple):
    """Maps of the cropped part of n pictures, at the height of a cube's centre. All but the last are logits."""

    standing: Tensor  # (n, rows, columns): the footprint of anything but the fork and the cube that it pushes.
    hidden: Tensor  # (n, rows / 2, columns / 2): what the arm, or something overhead, hides.
    overhead: Tensor  # (n, rows / 4, columns / 4): a hand, or anything else that is over the table and is not the arm.
    pushable: Tensor  # (n, rows / 4, columns / 4): whether what stands there is a distractor.
    yaw: Tensor  # (n, 2, patches): each patch's vote for the cosine and sine of four times the cube's yaw.


def hues_of(palette: PaletteSettings) -> np.ndarray:
    """The colours of the object, the target and the distractors, shape (3, 3). Black stands for none.

    Args:
        palette: The user's.
    """
    return np.array([palette.object, palette.target, palette.pushable or (0, 0, 0)], np.float32)


class MapEncoder(BaseEncoder):
    """From pictures (n, 128, 128, 3) to an ``Encoding`` with maps. It is a small U-Net.

    It is told what to look for by each pixel's likeness to the palette's hues, so any palette needs no new training.

    Args:
        geometry: The task's, whose camera says where on the table each pixel is.
        width: The channels of its fine convolutions. The coarser ones have two and three times as many.

    Attributes:
        hues: What it looks for unless a batch brings its own: ``hues_of`` a palette, shape (1, 3, 3).
    """

    hues: Tensor
    primaries: Tensor
    slopes: Tensor
    places: Tensor

    def __init__(self, geometry: Geometry, width: int) -> None:
        super().__init__(geometry, map_crop(geometry))
        middle = 2 * width
        deep = 3 * width
        last = width + width // 2
        self.stem = nn.Conv2d(_INPUT_CHANNELS, width // 2, 4, 2, padding=1)
        self.to_fine = nn.Conv2d(width // 2, width, 3, 2, padding=1)
        self.fine = nn.Conv2d(width, width, 3, padding=1)
        self.to_middle = nn.Conv2d(width, middle, 3, 2, padding=1)
        self.where = nn.Conv2d(2, middle, 1)
        self.middle = nn.Conv2d(middle, middle, 3, padding=1)
        self.to_deep = nn.Conv2d(middle, deep, 3, 2, padding=1)
        self.whole = nn.Conv2d(deep, deep, 1)
        self.deep = nn.Conv2d(deep, deep, 3, padding=1)
        self.from_deep = nn.Conv2d(deep, 4 * middle, 1)
        self.middle_again = nn.Conv2d(middle, middle, 3, padding=1)
        self.from_middle = nn.Conv2d(middle, 4 * width, 1)
        self.mix = nn.Conv2d(width, last, 3, padding=1)
        self.maps = nn.Conv2d(last, _OUTPUT_CHANNELS, 1)
        with torch.no_grad():
            self.maps.weight.mul_(_OUTPUT_GAIN)
        for layer in (self.stem, self.to_fine, self.to_middle, self.to_deep, self.mix):
            nn.init.kaiming_uniform_(layer.weight, nonlinearity="relu")

        self._register_constant("hues", hues_of(PaletteSettings())[None])
        self._register_constant("primaries", np.array(_PRIMARIES))
        self._register_constant("slopes", 1 / np.tan(np.radians([degrees for _, degrees in _LIKENESSES])))
        rows, columns = self.crop.shape
        centres = self.patch_centres[0].reshape(1, 2, rows // STRIDE, columns // STRIDE)
        places = _PLACE_SCALE * F.avg_pool2d(centres - centres.mean((2, 3), keepdim=True), 2)
        self._register_constant("places", places.numpy())

    def look_for(self, palette: PaletteSettings) -> None:
        """From now on, look for the colours of ``palette``."""
        self.hues = self.hues.new_tensor(hues_of(palette)[None])

    def feature_maps(self, pictures: Tensor, hues: Tensor | None = None) -> Tensor:
        """The last hidden convolution's output, shape (n, channels, rows of patches, columns of patches).

        Args:
            pictures: Levels of 0 to 255, shape (n, 128, 128, 3).
            hues: Each picture's own, shape (n, 3, 3), in place of the attribute.
        """
        return self._u_net(self._channels(pictures, hues))

    def _channels(self, pictures: Tensor, hues: Tensor | None) -> Tensor:
        with torch.autocast(pictures.device.type, enabled=False):
            levels = self.crop.of(pictures).permute(0, 3, 1, 2).to(torch.float32, memory_format=torch.contiguous_format)
            return self._inputs(levels, self.hues if hues is None else hues)

    def _u_net(self, inputs: Tensor) -> Tensor:
        fine = self.to_fine(self.stem(inputs).relu_()).relu_()
        fine = (self.fine(fine) + fine).relu_()
        middle = (self.to_middle(fine) + self.where(self.places)).relu_()
        middle = (self.middle(middle) + middle).relu_()
        deep = self.to_deep(middle).relu_()
        deep = (self.deep(deep) + deep + self.whole(deep.mean((2, 3), keepdim=True))).relu_()
        middle = (F.pixel_shuffle(self.from_deep(deep), 2) + middle).relu_()
        middle = (self.middle_again(middle) + middle).relu_()
        fine = (F.pixel_shuffle(self.from_middle(middle), 2) + fine).relu_()
        return self.mix(fine).relu_()

    def forward(self, pictures: Tensor, hues: Tensor | None = None) -> Encoding:
        inputs = self._channels(pictures, hues)
        outputs = self.maps(self._u_net(inputs))
        with torch.autocast(outputs.device.type, enabled=False):
            outputs = outputs.to(torch.float32, memory_format=torch.contiguous_format)
            spare = _OUTPUT_CHANNELS - KEYPOINT_CHANNELS - sum(_MAP_CHANNELS)
            keypoints, *logits, yaw, _ = outputs.split([KEYPOINT_CHANNELS, *_MAP_CHANNELS, spare], dim=1)
            standing, hidden, overhead, pushable = (_LOGIT_SCALE * each + _LOGIT_OFFSET for each in logits)
            maps = TableMaps(
                standing=F.pixel_shuffle(standing, STRIDE)[:, 0],
                hidden=F.pixel_shuffle(hidden, _HIDDEN_UPSCALE)[:, 0],
                overhead=overhead[:, 0],
                pushable=pushable[:, 0],
                yaw=yaw.flatten(2),
            )
            return self._read(_without_imagined_cubes(keypoints, inputs))._replace(maps=maps)

    def _inputs(self, levels: Tensor, hues: Tensor) -> Tensor:
        """Shape (n, channels, rows, columns), from levels of shape (n, 3, rows, columns). Exposure has no effect."""
        _, _, rows, columns = levels.shape
        pixels = levels.flatten(2)
        pixels = pixels * (1 / (pixels.mean((1, 2), keepdim=True) + _DARKEST_LEVEL))
        red, green, blue = pixels.split(1, dim=1)
        brightness = torch.maximum(torch.maximum(red, green), blue)

        wanted = F.normalize(hues[:, [row for row, _ in _LIKENESSES]] @ self.primaries, dim=2)
        aside = torch.stack([-wanted[..., 1], wanted[..., 0]], dim=2) * self.slopes[:, None]
        along = wanted @ self.primaries.T @ pixels
        across = aside @ self.primaries.T @ pixels
        likeness = along.sub_(across.abs_()).relu_().mul_(_LIKENESS_SCALE / (brightness + _NOISE_FLOOR))

        shades = [(each - 1).mul_(_LEVEL_SCALE) for each in (pixels, brightness)]
        channels = torch.cat([*shades, likeness], dim=1).reshape(-1, _INPUT_CHANNELS, rows, columns)
        return channels.contiguous(memory_format=torch.channels_last)  # Or the stem would copy it on each pass.


def _without_imagined_cubes(keypoints: Tensor, inputs: Tensor) -> Tensor:
    """The fork nearly always holds the cube, so the network is apt to see one there. It must have the cube's hue."""
    in_patch = F.avg_pool2d(inputs[:, _OBJECT_LIKENESS, None], STRIDE)
    nearby = F.max_pool2d(in_patch, 3, 1, padding=1)
    lack = (1 - nearby / _LEAST_LIKENESS).relu()
    heat = keypoints[:, CUBE, None] - _NO_CUBE_HEAT * lack
    return torch.cat([keypoints[:, :CUBE], heat, keypoints[:, CUBE + 1 :]], dim=1)
