"""Noticing that a real camera has frozen or been covered."""

from __future__ import annotations

import time

import cv2
import numpy as np

from baxter_push.robot.faults import Fault, MotionError

_THUMBNAIL_SIDE = 24  # Pixels.
_SAMPLES = 4  # The least number, along each axis, of pixels that are averaged for one of the thumbnail's.
_FEATURELESS = 14  # Levels between the darkest and the brightest part, once noise is averaged out.
_DARK = 40  # The level of the brightest part, below which colours drown in noise.


def check_light(picture: np.ndarray) -> None:
    """Check that a picture shows something.

    Args:
        picture: RGB uint8.

    Raises:
        MotionError: If it is blank, or too dark to act on.
    """
    thumbnail = _thumbnail(picture)
    if np.ptp(thumbnail, axis=(0, 1)).max() < _FEATURELESS or thumbnail.max() < _DARK:
        raise MotionError(Fault.CAMERA_COVERED, "the camera is covered, or the room is dark")


class CameraWatch:
    """A live sensor never repeats a picture exactly, so a repeat counts as no picture.

    Args:
        timeout: Seconds without a new picture until the camera is frozen.
    """

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._changed_at = -np.inf
        self._last = np.zeros(0, np.uint8)
        self._darkness: MotionError | None = None

    def see(self, picture: np.ndarray) -> None:
        """Note a picture that has just arrived.

        Args:
            picture: RGB uint8.
        """
        if not np.array_equal(picture, self._last):
            self._changed_at = time.monotonic()
        self._last = picture
        try:
            check_light(picture)
            self._darkness = None
        except MotionError as error:
            self._darkness = error.with_traceback(None)

    def check(self) -> None:
        """Raise MotionError if the arm must not move."""
        if self._darkness:
            raise self._darkness
        if time.monotonic() - self._changed_at > self._timeout:
            raise MotionError(Fault.CAMERA_FROZEN, f"the camera has sent no new picture for {self._timeout} s")


def _thumbnail(picture: np.ndarray) -> np.ndarray:
    stride = max(1, min(picture.shape[:2]) // (_SAMPLES * _THUMBNAIL_SIDE))
    return cv2.resize(picture[::stride, ::stride], (_THUMBNAIL_SIDE, _THUMBNAIL_SIDE), interpolation=cv2.INTER_AREA)
