"""What the eye is taught: labels for a picture, pictures that show nothing usable, and its loss."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from baxter_push.policy.description import KEYPOINTS, POSITIONS, PROBES
from baxter_push.policy.encoder import Encoding, KeypointEncoder
from baxter_push.task import camera
from baxter_push.task.geometry import Geometry
from baxter_push.task.scene import object_of, target_of, warp_scenes

_AWAY = 5.0
_SPREAD = 0.011
_PROBE_WEIGHTS = torch.tensor(1 / (1 + (np.hypot(*PROBES.T) / 0.05) ** 2), dtype=torch.float32)
_PROBE_WEIGHTS /= _PROBE_WEIGHTS.sum()


def as_it_appears(scenes: np.ndarray, projections: np.ndarray, geometry: Geometry) -> np.ndarray:
    """The scenes that would put everything at the same pixels from the task's own camera.

    A picture cannot tell a moved camera from a moved scene, so these are the labels that can be learned exactly.
    The flat target moves with the cubes' plane too, so that its parallax is learned and does not shift the goal.
    """
    own, height = camera.projection_of(geometry.camera), geometry.cube / 2
    shift = np.linalg.inv(camera.plane_to_pixels(own, height)) @ camera.plane_to_pixels(projections, height)
    return warp_scenes(scenes, lambda points: camera.transform(shift, points))


def blind(scenes: np.ndarray, appearances: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """Spoil a share of the pictures to come, in place, and return which keypoints (n, 3) still show.

    Things go missing, or the lens is covered, dazzled or drowned in noise.
    """
    spoiled = rng.random(len(scenes)) < share
    covered = spoiled & (rng.random(len(scenes)) < 0.25)
    missing = spoiled[:, None] & (rng.random((len(scenes), len(KEYPOINTS))) < 0.45)
    for keypoint, gone in zip((scenes["tool"], object_of(scenes), target_of(scenes)), missing.T):
        keypoint["x"][gone] = _AWAY
    count = int(covered.sum())
    appearances["gain"][covered] = 0
    appearances["haze"][covered] = rng.uniform(-0.2, 1.2, count)
    appearances["noise"][covered] = 0.5 * rng.random(count) ** 3
    return ~(missing | covered[:, None])


def encoder_loss(eye: KeypointEncoder, sight: Encoding, descriptions: Tensor, shown: Tensor) -> Tensor:
    """Against the true ``descriptions``; ``shown`` (n, 3) says which keypoints are in the picture."""
    positions = descriptions[:, :POSITIONS].reshape(-1, len(KEYPOINTS), 2, 1)
    nearness = -(eye.cells - positions).square().sum(2) / (2 * _SPREAD**2)
    nearest = nearness.amax(2, keepdim=True)
    shown = shown & (nearest[..., 0] > -2)
    weights = (nearness - nearest).clamp(min=-30).softmax(2) * shown[..., None]
    wanted = torch.cat([weights, (~shown)[..., None].float()], dim=2)
    finding = -(wanted * sight.logits.log_softmax(2)).sum(2).mean()
    voting = (weights * (sight.votes - positions).abs().sum(2)).sum(2).mean()
    error = sight.description[:, POSITIONS:] - descriptions[:, POSITIONS:]
    probing = F.smooth_l1_loss(error, torch.zeros_like(error), reduction="none", beta=0.05)
    return 0.3 * finding + 100 * voting + 10 * (probing @ _PROBE_WEIGHTS.to(error.device) * shown[:, 0]).mean()
