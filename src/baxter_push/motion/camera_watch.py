"""Noticing that a real camera has frozen or been covered."""

from __future__ import annotations

import time

import cv2
import numpy as np

from baxter_push.motion.faults import Fault, MotionError

_SAMPLES = 48
_FEATURELESS = 14  # Levels between the darkest and the brightest part, once noise is averaged out.


class CameraWatch:
    """A live sensor never repeats a picture exactly, so a repeat counts as no picture."""

    def __init__(self, timeout: float) -> None:
        self._timeout, self._changed_at, self._covered = timeout, -np.inf, False
        self._last = np.zeros(0, np.uint8)

    def see(self, picture: np.ndarray) -> None:
        if picture.shape != self._last.shape or not np.array_equal(picture, self._last):
            self._changed_at = time.monotonic()
        self._last = picture
        self._covered = int(np.ptp(_thumbnail(picture), axis=(0, 1)).max()) < _FEATURELESS

    def check(self) -> None:
        if self._covered:
            raise MotionError(Fault.CAMERA_COVERED, "the camera is covered, or the room is dark")
        if time.monotonic() - self._changed_at > self._timeout:
            raise MotionError(Fault.CAMERA_FROZEN, f"the camera has sent no new picture for {self._timeout} s")


def _thumbnail(picture: np.ndarray) -> np.ndarray:
    stride = max(1, min(picture.shape[:2]) // (2 * _SAMPLES))
    return cv2.resize(picture[::stride, ::stride], (_SAMPLES // 2, _SAMPLES // 2), interpolation=cv2.INTER_AREA)
