"""Q-networks: from the state, from pixels through the state's description, and the paper's."""

from __future__ import annotations

from typing import cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from baxter_push.policy.architecture import Architecture
from baxter_push.policy.description import CLOSE, COLUMNS, DESCRIPTION_SIZE, POSITIONS, PROBES, ROWS
from baxter_push.policy.encoder import Encoding, KeypointEncoder, as_channels
from baxter_push.policy.strided import StridedConvolutions
from baxter_push.task.geometry import ACTION_COUNT, Geometry

_STORED_ENCODER = "eye"  # The prefix of the encoder's weights in policy files and checkpoints.
_SQUEEZE_ROWS = (1, 4, 7)
_ADVANTAGE_SCALE = 0.25  # Actions differ in value far less than states do.


def _tightest_squeezes(closeness: Tensor) -> Tensor:
    """From each probe of a few rows: how roomy the best way forward is, at its tightest point.

    Dense layers are slow to learn this for every column, and it is what tells a narrow gap from a dead end.
    """
    rows, found = (1 - closeness).reshape(-1, len(ROWS), 1, len(COLUMNS)).unbind(1), []
    room = rows[-1]
    for row in reversed(range(min(_SQUEEZE_ROWS), len(ROWS) - 1)):
        drift = 2 if ROWS[row + 1] - ROWS[row] > 0.012 else 1
        room = torch.minimum(rows[row], F.max_pool1d(room, 2 * drift + 1, 1, drift))
        if row in _SQUEEZE_ROWS:
            found.append(room)
    return 2 * torch.tanh(3 * torch.cat(found, dim=2)[:, 0].clamp(min=-0.1))


def _dense(*sizes: int) -> list[nn.Module]:
    layers: list[nn.Module] = []
    for inputs, outputs in zip(sizes, sizes[1:]):
        layers += [nn.Linear(inputs, outputs), nn.LayerNorm(outputs), nn.ReLU()]
    return layers


class _Dueling(nn.Linear):
    """A last layer that gives Q as the state's value plus each action's advantage. It starts at 0."""

    def __init__(self, inputs: int) -> None:
        super().__init__(inputs, 1 + ACTION_COUNT)
        nn.init.zeros_(self.weight)
        nn.init.zeros_(self.bias)

    def forward(self, hidden: Tensor) -> Tensor:
        value, advantage = super().forward(hidden).split([1, ACTION_COUNT], dim=1)
        return value + _ADVANTAGE_SCALE * (advantage - advantage.mean(1, keepdim=True))


class StateNetwork(nn.Module):
    """A dueling network on a scene's description. The work-surface's sides count as obstacles."""

    probe_x: Tensor
    read: Tensor

    def __init__(self, geometry: Geometry, hidden: int) -> None:
        super().__init__()
        self._middle, self._half_width = (
            sum(geometry.surface_x) / 2,
            (geometry.surface_x[1] - geometry.surface_x[0]) / 2,
        )
        self.register_buffer("probe_x", torch.tensor(PROBES[:, 0]), persistent=False)
        columns = np.abs(np.arange(len(PROBES)) % len(COLUMNS) - len(COLUMNS) // 2)
        read = np.flatnonzero((columns % 3 == 0) | ((columns < 5) & (PROBES[:, 1] < 0.05)))
        self.register_buffer("read", torch.tensor(read), persistent=False)
        inputs = 2 + 3 * POSITIONS + len(read) + len(_SQUEEZE_ROWS) * len(COLUMNS)
        self.body = nn.Sequential(*_dense(inputs, hidden, hidden, hidden))
        self.out = _Dueling(hidden)

    def forward(self, description: Tensor) -> Tensor:
        tool, cube, target, closeness = description.split([2, 2, 2, DESCRIPTION_SIZE - POSITIONS], dim=1)
        offsets = torch.cat([cube - tool, target - cube, target - tool], dim=1)
        past_edge = (tool[:, :1] + self.probe_x - self._middle).abs() - self._half_width
        closeness = torch.maximum(closeness, (1 + past_edge / CLOSE).clamp(0, 2))
        walls, ways = closeness.index_select(1, self.read).clamp(max=1.3).square(), _tightest_squeezes(closeness)
        fine = 3 * torch.tanh(torch.cat([60 * offsets, 20 * offsets], dim=1))
        hidden = self.body(torch.cat([15 * tool, 10 * offsets, fine, walls, ways], dim=1))
        with torch.autocast(hidden.device.type, enabled=False):
            return self.out(hidden.float())


class _Adapter(nn.Module):
    """It starts as the identity."""

    def __init__(self, size: int, hidden: int) -> None:
        super().__init__()
        self.first, self.second = nn.Linear(size, hidden), nn.Linear(hidden, size, bias=False)
        nn.init.zeros_(self.second.weight)

    def forward(self, features: Tensor) -> Tensor:
        return features + 0.05 * self.second(self.first(features).relu())


class PixelNetwork(nn.Module):
    """From pictures (n, 128, 128, 3) to Q-values: features, then an optional adapter, then the dense head.

    The keypoint kind takes its features from the eye. The other kinds have six convolutions and four max-pools of
    their own, and their eye only tells whether the cube has arrived and whether the scene can be made out.
    """

    def __init__(self, geometry: Geometry, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = architecture
        width, hidden = architecture.channels, architecture.hidden
        self.add_module(_STORED_ENCODER, KeypointEncoder(geometry, width))
        self.convolutions: nn.Module | None
        self.head: nn.Module
        if architecture.kind == "keypoint":
            size = DESCRIPTION_SIZE
            self.convolutions = None
            self.head = StateNetwork(geometry, hidden)
        elif architecture.kind == "strided":
            self.convolutions = StridedConvolutions(width)
            size = self.convolutions.size
            self.head = nn.Sequential(*_dense(size, hidden, hidden), _Dueling(hidden))
        else:
            size = 2 * width * 4 * 4
            self.convolutions = _paper_convolutions(width)
            self.head = nn.Sequential(*_dense(size, hidden, hidden), nn.Linear(hidden, ACTION_COUNT))
        self.adapter = _Adapter(size, hidden) if architecture.adapter else nn.Identity()
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    @property
    def encoder(self) -> KeypointEncoder:
        """The keypoint encoder."""
        return cast(KeypointEncoder, self._modules[_STORED_ENCODER])

    @property
    def extractor(self) -> nn.Module:
        """The convolutional part that the Q-values depend on."""
        return self.encoder if self.convolutions is None else self.convolutions

    def feature_maps(self, pictures: Tensor) -> Tensor:
        """The last convolution's output."""
        if self.convolutions is None:
            return self.encoder.feature_maps(pictures)
        if isinstance(self.convolutions, StridedConvolutions):
            return self.convolutions.feature_maps(pictures)
        return self.convolutions(as_channels(pictures))

    def forward(self, pictures: Tensor, sight: Encoding | None = None) -> Tensor:
        """Pass the eye's ``sight`` of these pictures if it is already known."""
        if self.convolutions is None:
            features = (sight or self.encoder(pictures)).description
        elif isinstance(self.convolutions, StridedConvolutions):
            features = self.convolutions(pictures)
        else:
            features = self.feature_maps(pictures).flatten(1)
        with torch.autocast(pictures.device.type, enabled=False):
            return self.head(self.adapter(features.float()))


def _paper_convolutions(width: int) -> nn.Sequential:
    def convolution(inputs: int, outputs: int) -> list[nn.Module]:
        return [nn.Conv2d(inputs, outputs, 3, padding=1), nn.ReLU()]

    return nn.Sequential(
        *[nn.Conv2d(3, width // 2, 4, 2, padding=1), nn.MaxPool2d(2), nn.ReLU()],
        *[*convolution(width // 2, width), nn.MaxPool2d(2)],
        *[*convolution(width, width), *convolution(width, 2 * width), nn.MaxPool2d(2)],
        *[*convolution(2 * width, 2 * width), *convolution(2 * width, 2 * width), nn.MaxPool2d(2)],
    )
