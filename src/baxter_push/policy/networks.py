"""The Q-network that reads pictures, in each of its kinds."""

from __future__ import annotations

from typing import cast

import torch
from torch import Tensor, nn

from baxter_push.policy.architecture import Architecture
from baxter_push.policy.description import DESCRIPTION_SIZE
from baxter_push.policy.encoder import BaseEncoder, Encoding, KeypointEncoder, as_channels
from baxter_push.policy.layers import Adapter, Dueling, dense_layers
from baxter_push.policy.map_encoder import MapEncoder
from baxter_push.policy.state_network import StateNetwork
from baxter_push.policy.strided import StridedConvolutions
from baxter_push.task.geometry import ACTION_COUNT, PICTURE_SIZE, Geometry
from baxter_push.task.palette_settings import PaletteSettings

_STORED_ENCODER = "eye"  # The prefix of the encoder's weights in policy files and checkpoints.
_PAPER_LAST_MAP = PICTURE_SIZE // 2**5  # Its side, after a stride and four pools that each halve it.


class PixelNetwork(nn.Module):
    """From pictures (n, 128, 128, 3) to Q-values (n, 5): features, then an optional adapter, then the dense head.

    The map and keypoint kinds take their features from the encoder. The other kinds have six convolutions and four
    max-pools of their own, and their encoder only tells whether the cube has arrived and whether the scene can be made
    out.

    Args:
        geometry: The task's.
        architecture: Its kind and widths.
    """

    convolutions: nn.Module | None
    head: nn.Module

    def __init__(self, geometry: Geometry, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = architecture
        width = architecture.channels
        hidden = architecture.hidden
        encoder = MapEncoder if architecture.kind == "map" else KeypointEncoder
        self.add_module(_STORED_ENCODER, encoder(geometry, width))
        if architecture.kind in ("map", "keypoint"):
            size = DESCRIPTION_SIZE
            self.convolutions = None
            self.head = StateNetwork(geometry, hidden)
        elif architecture.kind == "strided":
            self.convolutions = StridedConvolutions(width)
            size = self.convolutions.size
            self.head = nn.Sequential(*dense_layers(size, hidden, hidden), Dueling(hidden))
        else:
            size = 2 * width * _PAPER_LAST_MAP**2
            self.convolutions = _paper_convolutions(width)
            self.head = nn.Sequential(*dense_layers(size, hidden, hidden), nn.Linear(hidden, ACTION_COUNT))
        self.adapter = Adapter(size, hidden) if architecture.adapter else nn.Identity()
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    @property
    def encoder(self) -> BaseEncoder:
        """What finds the things in a picture."""
        return cast(BaseEncoder, self._modules[_STORED_ENCODER])

    def look_for(self, palette: PaletteSettings) -> None:
        """Have a map encoder look for the colours of ``palette``. The other kinds know only those that they learn."""
        if isinstance(self.encoder, MapEncoder):
            self.encoder.look_for(palette)

    @property
    def extractor(self) -> nn.Module:
        """The convolutional part that the Q-values depend on."""
        return self.encoder if self.convolutions is None else self.convolutions

    def feature_maps(self, pictures: Tensor) -> Tensor:
        """The output of the extractor's last convolution, shape (n, channels, rows, columns).

        Args:
            pictures: Levels of 0 to 255, shape (n, 128, 128, 3).
        """
        if self.convolutions is None:
            return self.encoder.feature_maps(pictures)
        if isinstance(self.convolutions, StridedConvolutions):
            return self.convolutions.feature_maps(pictures)
        return self.convolutions(as_channels(pictures))

    def forward(self, pictures: Tensor, encoding: Encoding | None = None) -> Tensor:
        """The Q-values, shape (n, 5).

        Args:
            pictures: Levels of 0 to 255, shape (n, 128, 128, 3).
            encoding: The encoder's reading of these pictures, if it is already known.
        """
        features = self._features(pictures, encoding)
        with torch.autocast(pictures.device.type, enabled=False):
            return self.head(self.adapter(features.float()))

    def _features(self, pictures: Tensor, encoding: Encoding | None) -> Tensor:
        if isinstance(self.convolutions, StridedConvolutions):
            return self.convolutions(pictures)
        if self.convolutions is not None:
            return self.feature_maps(pictures).flatten(1)
        if encoding is None:
            encoding = self.encoder(pictures)
        return encoding.description


def _paper_convolutions(width: int) -> nn.Sequential:
    def convolution(inputs: int, outputs: int) -> list[nn.Module]:
        return [nn.Conv2d(inputs, outputs, 3, padding=1), nn.ReLU()]

    narrow = width // 2
    wide = 2 * width
    return nn.Sequential(
        nn.Conv2d(3, narrow, 4, 2, padding=1),
        nn.MaxPool2d(2),
        nn.ReLU(),
        *convolution(narrow, width),
        nn.MaxPool2d(2),
        *convolution(width, width),
        *convolution(width, wide),
        nn.MaxPool2d(2),
        *convolution(wide, wide),
        *convolution(wide, wide),
        nn.MaxPool2d(2),
    )
