"""Registering the pictures with the table frame, by the fork that they show and the fork that the arm measures."""

from __future__ import annotations

import math

import numpy as np

# One sigma of each error. Lengths are in metres, and slopes in metres of offset for each metre of travel.
_READING_ERROR = 0.0015  # Of the fork's place in one picture.
_ZOOM_AND_TURN = (0.035, 0.07)  # The slopes of a camera that is a little off,
_OTHER_SLOPE = 0.02  # and what perspective adds to them.
_OFFSET_WANDER = 0.0003  # With each reading.
_SLOPE_WANDER = 0.002
_USUAL_SURPRISE = 4.0  # A reading's squared error, in variances. One that is farther off counts for less.

# How the four slopes, row by row, change with the zoom and with the turn.
_SIMILARITIES = np.diag(_ZOOM_AND_TURN) @ np.array([[1, 0, 0, 1], [0, -1, 1, 0]])
_WANDER = np.diag(np.repeat([_OFFSET_WANDER, _SLOPE_WANDER], [2, 4]) ** 2)


class Registration:
    """A Kalman filter for the affine map from the table frame to where the pictures put things.

    A camera that stands 4 cm to one side turns the table by 5 degrees, and so misplaces what is beside the fork by
    more than the room that a narrow gap leaves. Its state is the offset at the fork, and that offset's four slopes.
    Until it is anchored it changes nothing.
    """

    def __init__(self) -> None:
        self._fork = np.zeros(2)
        self._state = np.zeros(6)
        self._covariance = np.zeros((6, 6))

    def anchor(self, seen: np.ndarray, measured: np.ndarray) -> None:
        """Forget everything but this one reading.

        Args:
            seen: The fork's (x, y) by the picture.
            measured: And by the arm.
        """
        self._fork = measured
        self._state = np.concatenate([seen - measured, np.zeros(4)])
        self._covariance = np.zeros((6, 6))
        self._covariance[:2, :2] = _READING_ERROR**2 * np.eye(2)
        self._covariance[2:, 2:] = _SIMILARITIES.T @ _SIMILARITIES + _OTHER_SLOPE**2 * np.eye(4)

    def refine(self, seen: np.ndarray, measured: np.ndarray) -> None:
        """Take in one more reading. The arguments are as for ``anchor``."""
        transition = np.eye(6)
        transition[0, 2:4] = measured - self._fork
        transition[1, 4:6] = measured - self._fork
        state = transition @ self._state
        covariance = transition @ self._covariance @ transition.T + _WANDER

        innovation = seen - measured - state[:2]
        precision = np.linalg.inv(covariance[:2, :2] + _READING_ERROR**2 * np.eye(2))
        surprise = innovation @ precision @ innovation
        gain = covariance[:, :2] @ precision / max(1.0, surprise / _USUAL_SURPRISE)
        self._fork = measured
        self._state = state + gain @ innovation
        self._covariance = covariance - gain @ covariance[:2]

    def to_picture(self, places: np.ndarray) -> np.ndarray:
        """Where the pictures would put ``places`` in the table frame, shape (..., 2)."""
        return (places - self._fork) @ self._matrix.T + self._fork + self._state[:2]

    def to_table(self, places: np.ndarray) -> np.ndarray:
        """The inverse of ``to_picture``."""
        return (places - self._fork - self._state[:2]) @ np.linalg.inv(self._matrix).T + self._fork

    @property
    def turn(self) -> float:
        """What the pictures add to a yaw, in radians."""
        (xx, xy), (yx, yy) = self._matrix.tolist()
        return math.atan2(yx - xy, xx + yy)

    @property
    def _matrix(self) -> np.ndarray:
        return np.eye(2) + self._state[2:].reshape(2, 2)
