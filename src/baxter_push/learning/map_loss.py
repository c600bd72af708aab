"""The map encoder's loss."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from baxter_push.learning.encoder_labels import encoder_loss
from baxter_push.learning.map_lessons import Lesson
from baxter_push.policy.encoder import STRIDE, BaseEncoder, Encoding

_STANDING_WEIGHT = 14.0
_NEAR_THINGS_WEIGHT = 2.0  # More for the patches that a footprint touches, since to miss one is to hit it.
_HIDDEN_WEIGHT = 1.5
_OVERHEAD_WEIGHT = 6.0
_PUSHABLE_WEIGHT = 3.0
_YAW_WEIGHT = 0.2
_CUBE = 1  # Among the keypoints.
_CUBE_SYMMETRY = 4  # It looks the same after a quarter turn.


def map_loss(encoder: BaseEncoder, encoding: Encoding, lesson: Lesson, hidden_is_known: bool = True) -> Tensor:
    """The keypoints' loss, plus each map's cross-entropy, plus the error of the cube's yaw.

    Args:
        encoder: The one that made ``encoding``.
        encoding: Of the lesson's pictures.
        lesson: Their labels.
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

    standing, pushable, hidden, overhead = (tensor(encoder.crop.of(mask)) for mask in lesson.masks)
    shown = tensor(lesson.shown)
    loss = encoder_loss(encoder, encoding, tensor(lesson.descriptions), shown)

    standing_in_patch = F.avg_pool2d(standing, STRIDE)
    touched = (standing_in_patch > 0).float()
    near_things = touched.repeat_interleave(STRIDE, 1).repeat_interleave(STRIDE, 2)
    weights = (1 - hidden) * (1 + _NEAR_THINGS_WEIGHT * near_things)
    loss = loss + _STANDING_WEIGHT * cross_entropy(maps.standing, standing, weights)

    pushable_share = (F.avg_pool2d(pushable, STRIDE) / standing_in_patch.clamp(min=1e-6)).clamp(0, 1)
    seen = touched * (1 - F.avg_pool2d(hidden, STRIDE))
    loss = loss + _PUSHABLE_WEIGHT * cross_entropy(maps.pushable, pushable_share, seen)
    loss = loss + _OVERHEAD_WEIGHT * cross_entropy(maps.overhead, F.avg_pool2d(overhead, STRIDE))
    if hidden_is_known:
        hidden_stride = hidden.shape[1] // maps.hidden.shape[1]
        loss = loss + _HIDDEN_WEIGHT * cross_entropy(maps.hidden, F.avg_pool2d(hidden, hidden_stride))

    angles = _CUBE_SYMMETRY * tensor(lesson.yaws)
    wanted_yaw = torch.stack([angles.cos(), angles.sin()], dim=1)[..., None]
    on_cube = encoding.logits[:, _CUBE, :-1].detach().softmax(1) * shown[:, _CUBE, None]
    return loss + _YAW_WEIGHT * (on_cube * (maps.yaw - wanted_yaw).square().sum(1)).sum(1).mean()
