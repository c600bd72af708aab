"""The map encoder's loss."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from baxter_push.learning.encoder_labels import encoder_loss
from baxter_push.policy.cropping import STRIDE
from baxter_push.policy.encoder import BaseEncoder, Encoding
from baxter_push.policy.sight import CUBE, CUBE_SYMMETRY
from baxter_push.sim.masks import Masks

_PROBE_WEIGHT = 3.0  # Only a policy with no agent round it reads them.
_STANDING_WEIGHT = 16.0
_BEHIND_WEIGHT = 0.1  # For what is hidden, so that the arm itself is not taken for a footprint.
_NEAR_THINGS_WEIGHT = 2.0  # More for the patches that a footprint touches, since to miss one is to hit it.
_HIDDEN_WEIGHT = 2.0
_OVERHEAD_WEIGHT = 25.0
_PUSHABLE_WEIGHT = 3.0
_YAW_WEIGHT = 0.2


class Labels(NamedTuple):
    """All that the encoder should read off a batch of n pictures."""

    descriptions: np.ndarray  # (n, DESCRIPTION_SIZE)
    shown: np.ndarray  # (n, 3): which keypoints show.
    yaws: np.ndarray  # (n,): the cube's.
    masks: Masks


def map_loss(encoder: BaseEncoder, encoding: Encoding, labels: Labels, hidden_is_known: bool = True) -> Tensor:
    """The keypoints' loss, plus each map's cross-entropy, plus the error of the cube's yaw.

    Args:
        encoder: The one that made ``encoding``.
        encoding: Of a batch of pictures.
        labels: Theirs.
        hidden_is_known: False for real pictures, in which the arm is only roughly where the labels have it.

    Returns:
        A scalar.
    """
    maps = encoding.maps
    assert maps is not None

    def tensor(array: np.ndarray) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(array)).to(maps.standing.device)

    def cross_entropy(logits: Tensor, wanted: Tensor, weights: Tensor | None = None) -> Tensor:
        return F.binary_cross_entropy_with_logits(logits, wanted, weights)

    standing, pushable, hidden, overhead = (tensor(encoder.crop.of(mask)) for mask in labels.masks)
    shown = tensor(labels.shown)
    loss = encoder_loss(encoder, encoding, tensor(labels.descriptions), shown, _PROBE_WEIGHT)

    standing_in_patch = F.avg_pool2d(standing, STRIDE)
    touched = (standing_in_patch > 0).float()
    near_things = touched.repeat_interleave(STRIDE, 1).repeat_interleave(STRIDE, 2)
    weights = (1 - hidden) * (1 + _NEAR_THINGS_WEIGHT * near_things) + _BEHIND_WEIGHT * hidden
    loss = loss + _STANDING_WEIGHT * cross_entropy(maps.standing, standing, weights)

    pushable_share = (F.avg_pool2d(pushable, STRIDE) / standing_in_patch.clamp(min=1e-6)).clamp(0, 1)
    seen = touched * (1 - F.avg_pool2d(hidden, STRIDE))
    loss = loss + _PUSHABLE_WEIGHT * cross_entropy(maps.pushable, pushable_share, seen)
    loss = loss + _OVERHEAD_WEIGHT * cross_entropy(maps.overhead, F.avg_pool2d(overhead, STRIDE))
    if hidden_is_known:
        hidden_stride = hidden.shape[1] // maps.hidden.shape[1]
        loss = loss + _HIDDEN_WEIGHT * cross_entropy(maps.hidden, F.avg_pool2d(hidden, hidden_stride))

    angles = CUBE_SYMMETRY * tensor(labels.yaws)
    wanted_yaw = torch.stack([angles.cos(), angles.sin()], dim=1)[..., None]
    on_cube = encoding.logits[:, CUBE, :-1].detach().softmax(1) * shown[:, CUBE, None]
    return loss + _YAW_WEIGHT * (on_cube * (maps.yaw - wanted_yaw).square().sum(1)).sum(1).mean()
