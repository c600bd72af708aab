"""Pictures that the agent must not act on."""

from __future__ import annotations

import colorsys

import cv2
import numpy as np

from baxter_push.policy.cropping import cube_plane_to_pixels
from baxter_push.policy.decision import BasePolicy, Decision
from baxter_push.task import camera
from baxter_push.task.palette_settings import LEAST_HUE_GAP, hue_gap

_LEAST_CONTRAST = 28  # Levels between a picture's darkest part and its brightest.
_SMOOTHING = (3, 3)  # Pixels, so that noise does not count as contrast.
_MIDDLE_LEVEL = 128
_LAID_OUT = 0.13  # Metres. A cube that is farther ahead of the fork may be an obstacle in the cube's colour.
_VIVID = 0.65  # Of the palette's saturation. A wooden table, with red and blue swapped, is a paler blue.
SWAPPED = "the cube before the fork has the wrong colour; does the camera's driver swap red and blue?"


def why_too_flat(picture: np.ndarray) -> str:
    """Why a ``picture`` has too little contrast to show every obstacle, in words, or nothing."""
    smooth = cv2.blur(picture, _SMOOTHING)
    darkest, brightest, _, _ = cv2.minMaxLoc(smooth.reshape(len(smooth), -1))
    if brightest - darkest >= _LEAST_CONTRAST:
        return ""
    return "the picture is too dark" if brightest < _MIDDLE_LEVEL else "the picture is washed out"


def has_red_and_blue_swapped(policy: BasePolicy, picture: np.ndarray, decision: Decision) -> bool:
    """Whether a picture shows a cube laid out before the fork only once its red and blue are swapped.

    Args:
        policy: One that gives keypoints.
        picture: The camera's, from the start of an episode.
        decision: The policy's on it.
    """
    if _is_laid_out(policy, decision):
        return False
    return _is_laid_out(policy, policy.decide(np.ascontiguousarray(picture[..., ::-1])))


def _is_laid_out(policy: BasePolicy, decision: Decision) -> bool:
    """An encoder that finds no cube before the fork may imagine one, so the pixels there are checked too."""
    assert decision.keypoints is not None and decision.picture is not None and policy.geometry and policy.palette
    fork, cube, _ = decision.keypoints
    if not decision.visible or cube[1] - fork[1] >= _LAID_OUT:
        return False
    ((column, row),) = camera.transform(cube_plane_to_pixels(policy.geometry), cube[None]).tolist()
    patch = cv2.getRectSubPix(np.ascontiguousarray(decision.picture), _SMOOTHING, (column, row))
    red, green, blue = (patch.mean(axis=(0, 1)) / 255).tolist()
    _, saturation, _ = colorsys.rgb_to_hsv(red, green, blue)
    _, wanted_saturation, _ = colorsys.rgb_to_hsv(*policy.palette.object)
    is_vivid = saturation > _VIVID * wanted_saturation
    return is_vivid and hue_gap((red, green, blue), policy.palette.object) < LEAST_HUE_GAP
