"""Finding a patch of one colour in pictures."""

from __future__ import annotations

import cv2
import numpy as np

from baxter_push.perception.colours import likeness

_BACKGROUND_SHARE = 0.7  # A pixel that has the colour in more of the pictures than this is background.
_BACKGROUND_MARGIN = 2  # Pixels round the background.
_BLUR = (3, 3)  # Pixels.
_WEAKEST_BLOB = 0.2  # Chroma, at its strongest pixel.
_BLOB_EDGE = 0.55  # Of the chroma at its strongest pixel.


def blob_centres(pictures: np.ndarray, colour: tuple[float, ...], tolerance: float, moving: bool) -> np.ndarray:
    """Find the middle of the strongest patch of a colour in each picture.

    Args:
        pictures: RGB uint8, shape (n, height, width, 3).
        colour: RGB from 0 to 1. Only its hue matters.
        tolerance: Degrees of hue.
        moving: Whether the thing moves. If so, whatever has its colour in nearly every picture is background.

    Returns:
        Pixel coordinates, shape (n, 2), which are NaN for a picture with no such patch.
    """
    strengths = np.stack([likeness(picture, colour, tolerance).astype(np.float16) for picture in pictures])
    if moving:
        background = (strengths > 0).mean(axis=0) > _BACKGROUND_SHARE
        widened = cv2.dilate(background.astype(np.uint8), None, iterations=_BACKGROUND_MARGIN)
        strengths[:, widened > 0] = 0
    return np.array([_blob_centre(strength) for strength in strengths])


def _blob_centre(strength: np.ndarray) -> np.ndarray:
    blurred = cv2.blur(strength.astype(np.float32), _BLUR)
    peak = blurred.max()
    if peak <= _WEAKEST_BLOB:
        return np.full(2, np.nan)
    _, labels, _, centres = cv2.connectedComponentsWithStats((blurred > _BLOB_EDGE * peak).astype(np.uint8))
    totals = np.bincount(labels.ravel(), weights=blurred.ravel())
    return centres[1 + totals[1:].argmax()]  # Label 0 is everything outside the blobs.
