"""The Q-network that reads a scene's description: the teacher, and the keypoint policy's head."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from baxter_push.policy.description import CLOSE, COLUMNS, POSITIONS, PROBES, ROWS
from baxter_push.policy.layers import Dueling, dense_layers
from baxter_push.task.geometry import Geometry

# Lengths become inputs of about 1. The offsets between keypoints are given linearly, and again through two tanhs
# that magnify the last few centimetres.
_TOOL_SCALE = 15  # Per metre.
_OFFSET_SCALE = 10  # Per metre.
_NEAR_OFFSET_SCALE = 60  # Per metre.
_MIDDLE_OFFSET_SCALE = 20  # Per metre.
_FINE_OFFSET_RANGE = 3
_OFFSET_INPUTS = 3 * POSITIONS

# The probes that the dense layers read directly: every few columns, and all of those just round the tool.
_COLUMN_STEP = 3
_NEAR_COLUMNS = 5  # From the middle one.
_NEAR_AHEAD = 0.05  # Metres.
_MOST_CLOSENESS = 2  # As the description's is deep inside an obstacle.
_MOST_READ_CLOSENESS = 1.3  # A little past touching. How much deeper does not matter.

_SQUEEZE_ROWS = (1, 4, 7)  # The rows of probes from which the way forward is measured.
_WIDE_ROW_GAP = 0.012  # Metres. Over more, a way can drift two columns sideways, and otherwise one.
_LEAST_ROOM = -0.1
_ROOM_SCALE = 3
_ROOM_RANGE = 2


def _tightest_squeezes(closeness: Tensor) -> Tensor:
    """From each probe of a few rows: how roomy the best way forward is, at its tightest point.

    Dense layers are slow to learn this for every column, and it is what tells a narrow gap from a dead end.
    """
    room_in_rows = (1 - closeness).reshape(-1, len(ROWS), 1, len(COLUMNS)).unbind(1)
    room = room_in_rows[-1]
    squeezes = []
    for row in reversed(range(min(_SQUEEZE_ROWS), len(ROWS) - 1)):
        drift = 2 if ROWS[row + 1] - ROWS[row] > _WIDE_ROW_GAP else 1
        best_ahead = F.max_pool1d(room, 2 * drift + 1, 1, drift)
        room = torch.minimum(room_in_rows[row], best_ahead)
        if row in _SQUEEZE_ROWS:
            squeezes.append(room)
    rooms = torch.cat(squeezes, dim=2)[:, 0].clamp(min=_LEAST_ROOM)
    return _ROOM_RANGE * torch.tanh(_ROOM_SCALE * rooms)


def _probes_to_read() -> np.ndarray:
    columns = np.arange(len(PROBES)) % len(COLUMNS)
    from_middle = np.abs(columns - len(COLUMNS) // 2)
    sparse = from_middle % _COLUMN_STEP == 0
    near = (from_middle < _NEAR_COLUMNS) & (PROBES[:, 1] < _NEAR_AHEAD)
    return np.flatnonzero(sparse | near)


class StateNetwork(nn.Module):
    """A dueling network from descriptions (n, DESCRIPTION_SIZE) to Q-values (n, 5).

    Args:
        geometry: The task's. The work-surface's sides count as obstacles.
        hidden: Units in each of its three hidden layers.
    """

    probe_x: Tensor
    read: Tensor

    def __init__(self, geometry: Geometry, hidden: int) -> None:
        super().__init__()
        left, right = geometry.surface_x
        self._middle = (left + right) / 2
        self._half_width = (right - left) / 2
        read = _probes_to_read()
        self.register_buffer("probe_x", torch.tensor(PROBES[:, 0]), persistent=False)
        self.register_buffer("read", torch.tensor(read), persistent=False)
        inputs = 2 + _OFFSET_INPUTS + len(read) + len(_SQUEEZE_ROWS) * len(COLUMNS)
        self.body = nn.Sequential(*dense_layers(inputs, hidden, hidden, hidden))
        self.out = Dueling(hidden)

    def forward(self, description: Tensor) -> Tensor:
        tool, cube, target, closeness = description.split([2, 2, 2, len(PROBES)], dim=1)
        offsets = torch.cat([cube - tool, target - cube, target - tool], dim=1)
        closeness = torch.maximum(closeness, self._closeness_of_sides(tool))
        walls = closeness.index_select(1, self.read).clamp(max=_MOST_READ_CLOSENESS).square()
        ways = _tightest_squeezes(closeness)
        magnified = torch.cat([_NEAR_OFFSET_SCALE * offsets, _MIDDLE_OFFSET_SCALE * offsets], dim=1)
        fine_offsets = _FINE_OFFSET_RANGE * torch.tanh(magnified)
        inputs = torch.cat([_TOOL_SCALE * tool, _OFFSET_SCALE * offsets, fine_offsets, walls, ways], dim=1)
        hidden = self.body(inputs)
        with torch.autocast(hidden.device.type, enabled=False):
            return self.out(hidden.float())

    def _closeness_of_sides(self, tool: Tensor) -> Tensor:
        past_edge = (tool[:, :1] + self.probe_x - self._middle).abs() - self._half_width
        return (1 + past_edge / CLOSE).clamp(0, _MOST_CLOSENESS)
