"""Comparing the fork that the camera shows with the fork that the arm measures."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from baxter_push.agent.registration import Registration

# Metres.
_MOST_OFFSET = 0.1  # Between the two.
_NEAR = 0.009  # From where the earlier pictures say that the fork should be. A shadow or dark tape may put it farther,
_FAR = 0.018  # but seldom this far,
_MOST_DOUBTS = 3  # and not for this many pushes in a row.
_STILL = 0.005  # What has gone less far has not moved.
_SIDEWAYS = 0.009  # Enough travel to tell a mirror by.
_FOLLOWING = 0.5  # The least share of that travel by which the pictures must go with the arm, or against it.


class _Reading(NamedTuple):
    seen: np.ndarray
    measured: np.ndarray
    target: np.ndarray | None


class ForkWatch:
    """Notices a picture that is mirrored, upside down or frozen, and a camera or a fork that has been moved.

    Attributes:
        registration: Kept up to date with the readings.
        has_gone_sideways: Whether it has seen the fork follow the arm to one side, which rules out a mirror.
    """

    def __init__(self) -> None:
        self.registration = Registration()
        self.has_gone_sideways = False
        self._latest: _Reading | None = None
        self._last_in_motion: _Reading | None = None
        self._doubts = 0
        self._sideways_squares = 0.0  # Sums over the arm's moves in x: of their squares,
        self._sideways_products = 0.0  # and of their products with the pictures'.

    def complaint(self, seen: np.ndarray, measured: np.ndarray, target: np.ndarray | None) -> str:
        """What is wrong with the camera, in words, or nothing.

        Args:
            seen: The fork's (x, y) by the picture, in metres.
            measured: And by the arm.
            target: The target's by the picture, if it shows.
        """
        if self._is_credible(_Reading(seen, measured, target)):
            return ""
        return (
            f"the camera shows the fork {1000 * math.dist(seen, measured):.0f} mm from where the arm has put it; "
            "is its picture mirrored or upside down, or has it been moved?"
        )

    def _is_credible(self, reading: _Reading) -> bool:
        """Take in a reading, unless it shows that the camera is wrong."""
        seen, measured, _ = reading
        before = self._latest
        if before is None:
            if math.dist(seen, measured) > _MOST_OFFSET:
                return False
            self.registration.anchor(seen, measured)
            self._latest = reading
            self._last_in_motion = reading
            return True
        error = seen - self.registration.to_picture(measured)
        if _has_camera_moved(error, reading, before) or self._is_frozen(reading):
            return False
        if math.dist(measured, before.measured) < _STILL:
            return True
        self._latest = reading
        self._doubts = self._doubts + 1 if math.hypot(*error) > _FAR else 0
        self.registration.refine(seen, measured)
        return self._doubts < _MOST_DOUBTS and not self._is_mirrored(reading, before)

    def _is_frozen(self, reading: _Reading) -> bool:
        assert self._last_in_motion is not None
        if math.dist(reading.seen, self._last_in_motion.seen) > _STILL / 2:
            self._last_in_motion = reading
        return math.dist(reading.measured, self._last_in_motion.measured) > _FAR

    def _is_mirrored(self, reading: _Reading, before: _Reading) -> bool:
        if self.has_gone_sideways:
            return False
        by_arm = reading.measured[0] - before.measured[0]
        self._sideways_squares += by_arm**2
        self._sideways_products += by_arm * (reading.seen[0] - before.seen[0])
        if self._sideways_squares < _SIDEWAYS**2:
            return False
        following = self._sideways_products / self._sideways_squares
        self.has_gone_sideways = following > _FOLLOWING
        return following < -_FOLLOWING


def _has_camera_moved(error: np.ndarray, reading: _Reading, before: _Reading) -> bool:
    """The target then jumps too, and about as far as the fork. If it does not show, the fork alone must tell."""
    jump = math.hypot(*error)
    if reading.target is None or before.target is None:
        return jump > _FAR
    targets_jump = reading.target - before.target
    is_alike = math.dist(targets_jump, error) < jump / 2
    return jump > _NEAR and (is_alike or min(jump, math.hypot(*targets_jump)) > _FAR)
