"""What the keypoint encoder is taught: labels for a picture, pictures that show nothing usable, and its loss."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from baxter_push.policy.description import KEYPOINTS, POSITIONS, PROBES
from baxter_push.policy.encoder import BaseEncoder, Encoding
from baxter_push.task import camera
from baxter_push.task.geometry import Geometry
from baxter_push.task.scene import object_of, target_of, warp_scenes

# Spoiled pictures.
_COVERED_SHARE = 0.25  # Of them show nothing at all.
_MISSING_SHARE = 0.45  # Of their keypoints are taken away.
OUT_OF_SIGHT_X = 5.0  # Metres.
_COVERED_HAZE = (-0.2, 1.2)  # From past black to past white.
_MOST_COVERED_NOISE = 0.5  # Of the full range of levels.
_NOISE_SKEW = 3  # The power of a uniform draw, so that most have little noise.

# The loss.
_HEAT_SPREAD = 0.011  # Metres: the standard deviation of the wanted heat map round a keypoint.
_LEAST_NEARNESS = -2  # A keypoint over two deviations from every patch is out of the picture.
_LOG_WEIGHT_FLOOR = -30  # Smaller weights would be denormal numbers, which are slow.
_PROBE_HALF_WEIGHT_DISTANCE = 0.05  # Metres from the tool.
_PROBE_HUBER_WIDTH = 0.05  # In units of closeness.
_HEAT_WEIGHT = 0.3
_VOTE_WEIGHT = 100  # Per metre.
_PROBE_WEIGHT = 10


def _probe_weights() -> Tensor:
    """They sum to 1, and are largest near the tool."""
    distances = np.hypot(*PROBES.T) / _PROBE_HALF_WEIGHT_DISTANCE
    weights = torch.tensor(1 / (1 + distances**2), dtype=torch.float32)
    return weights / weights.sum()


_PROBE_WEIGHTS = _probe_weights()


def as_it_appears(scenes: np.ndarray, projections: np.ndarray, geometry: Geometry) -> np.ndarray:
    """The scenes that would put everything at the same pixels from the task's own camera.

    A picture cannot tell a moved camera from a moved scene, so these are the labels that can be learned exactly.
    The flat target moves with the cubes' plane too, so that its parallax is learned and does not shift the goal.

    Args:
        scenes: The ground truth, shape (n,).
        projections: Of the cameras that took the pictures, shape (n, 3, 4).
        geometry: The task's, with its own camera.
    """
    height = geometry.cube / 2
    own_plane_to_pixels = camera.plane_to_pixels(camera.projection_of(geometry.camera), height)
    shift = np.linalg.inv(own_plane_to_pixels) @ camera.plane_to_pixels(projections, height)
    return warp_scenes(scenes, lambda points: camera.transform(shift, points))


def blind(scenes: np.ndarray, appearances: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """Spoil some of the pictures to come: things go missing, or the lens is covered, dazzled or drowned in noise.

    Args:
        scenes: Those about to be drawn, shape (n,). They are changed in place.
        appearances: Theirs, also changed in place.
        share: The chance that each is spoiled.
        rng: For every choice.

    Returns:
        Which keypoints still show, shape (n, 3).
    """
    spoiled = rng.random(len(scenes)) < share
    covered = spoiled & (rng.random(len(scenes)) < _COVERED_SHARE)
    missing = spoiled[:, None] & (rng.random((len(scenes), len(KEYPOINTS))) < _MISSING_SHARE)
    for keypoint, gone in zip((scenes["tool"], object_of(scenes), target_of(scenes)), missing.T):
        keypoint["x"][gone] = OUT_OF_SIGHT_X
    count = np.count_nonzero(covered)
    appearances["gain"][covered] = 0
    appearances["haze"][covered] = rng.uniform(*_COVERED_HAZE, count)
    appearances["noise"][covered] = _MOST_COVERED_NOISE * rng.random(count) ** _NOISE_SKEW
    return ~(missing | covered[:, None])


def encoder_loss(
    encoder: BaseEncoder, encoding: Encoding, descriptions: Tensor, shown: Tensor, probe_weight: float = _PROBE_WEIGHT
) -> Tensor:
    """The heat maps' cross-entropy, plus the error of the votes near each keypoint, plus the error at the probes.

    Args:
        encoder: The one that made ``encoding``.
        encoding: Of a batch of n pictures.
        descriptions: Their ground truth, shape (n, DESCRIPTION_SIZE).
        shown: Which keypoints were drawn, shape (n, 3).
        probe_weight: Of the last term.

    Returns:
        A scalar.
    """
    positions = descriptions[:, :POSITIONS].reshape(-1, len(KEYPOINTS), 2, 1)
    nearness = -(encoder.patch_centres - positions).square().sum(2) / (2 * _HEAT_SPREAD**2)
    nearest = nearness.amax(2, keepdim=True)
    shown = shown & (nearest[..., 0] > _LEAST_NEARNESS)
    patch_weights = (nearness - nearest).clamp(min=_LOG_WEIGHT_FLOOR).softmax(2) * shown[..., None]

    nowhere = (~shown)[..., None].float()
    wanted_heat = torch.cat([patch_weights, nowhere], dim=2)
    heat_loss = -(wanted_heat * encoding.logits.log_softmax(2)).sum(2).mean()

    vote_errors = (encoding.votes - positions).abs().sum(2)
    vote_loss = (patch_weights * vote_errors).sum(2).mean()

    errors = encoding.description[:, POSITIONS:] - descriptions[:, POSITIONS:]
    probe_losses = F.smooth_l1_loss(errors, torch.zeros_like(errors), reduction="none", beta=_PROBE_HUBER_WIDTH)
    tool_shown = shown[:, 0]  # The probes are placed round it.
    probe_loss = (probe_losses @ _PROBE_WEIGHTS.to(errors.device) * tool_shown).mean()
    return _HEAT_WEIGHT * heat_loss + _VOTE_WEIGHT * vote_loss + probe_weight * probe_loss
