"""The conditions of a real room, as both simulators stage them: who comes by and when, and how a camera fails.

A pair of constants is the (low, high) of a uniform range. Lengths are in metres.
"""

from __future__ import annotations

import zlib
from typing import Callable

import numpy as np

from baxter_push.task.geometry import Geometry
from baxter_push.task.scene import object_of, obstacle_positions, xy

_VISIT_PICTURES = {"hand": 12, "hidden": 40}
_FROM_START_SHARE = 0.2  # Of visits, which the first picture already shows.
_FIRST_PICTURES = {"hand": (3, 30), "hidden": (3, 12)}  # Of the others. The sheet comes before the fork gets there.
_STILL_SHARE = 0.3  # Of visits, in which nothing moves.
_HAND_SPOT = ((0.2, 0.3), (0.8, 0.9))  # As shares of the work-surface's width and length.
_HAND_BEARING = (-0.2, np.pi + 0.2)  # From the palm to the elbow: anywhere but from the robot's side.
_HAND_TRAVEL = 0.08
_SHEET_DRIFT = 0.01


def _scaled(*gains: float, lift: float = 0.0) -> Callable[[np.ndarray], np.ndarray]:
    return lambda picture: (picture * np.array(gains) + lift).clip(0, 255).astype(np.uint8)


BAD_PICTURES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "dark": _scaled(0.22),
    "very dark": _scaled(0.08),
    "overexposed": _scaled(2.5),
    "washed out": _scaled(0.3, lift=175),
    "orange cast": _scaled(1.3, 0.8, 0.35),
    "blue cast": _scaled(0.4, 0.75, 1.35),
    "green cast": _scaled(0.5, 1.2, 0.5),
    "mirrored": lambda picture: picture[:, ::-1],
    "upside down": lambda picture: picture[::-1, ::-1],
    "red and blue swapped": lambda picture: picture[..., ::-1],
}


class Room:
    """What happens round one episode. It follows from the scene alone, so every simulator stages the same.

    Args:
        condition: The setting ``room.condition``.
        scenes: As laid out, shape (1,).
        geometry: Gives the work-surface.

    Attributes:
        rng: For whatever else a simulator has to choose.
        spot: The (x, y) on the table that the visitor, a hand or a sheet, is to hide from the camera.
        bearing: From a hand's palm towards its elbow, in radians from +x.
        shift: How far the visitor is from there in the latest picture, as (x, y); or None if it is not there.
    """

    def __init__(self, condition: str, scenes: np.ndarray, geometry: Geometry) -> None:
        millimetres = np.rint(1000 * xy(object_of(scenes))).astype(np.int32)
        rng = np.random.default_rng(zlib.crc32(millimetres.tobytes()))
        self.condition = condition
        self.rng = rng
        self.shift: np.ndarray | None = None
        low, high = np.transpose([geometry.surface_x, geometry.surface_y])
        self.spot = low + (high - low) * rng.uniform(*_HAND_SPOT)
        self.bearing = rng.uniform(*_HAND_BEARING)
        obstacles = obstacle_positions(scenes)
        if condition == "hidden" and len(obstacles):
            self.spot = (obstacles.min(axis=0) + obstacles.max(axis=0)) / 2
        self._spoil = BAD_PICTURES[rng.choice(list(BAD_PICTURES))]
        self._is_still = rng.random() < _STILL_SHARE
        self._visit = range(0)
        self._pictures = 0
        if condition in _VISIT_PICTURES:
            first = 0 if rng.random() < _FROM_START_SHARE else rng.integers(*_FIRST_PICTURES[condition])
            self._visit = range(first, first + _VISIT_PICTURES[condition])

    @property
    def shows_hand(self) -> bool:
        """Whether the latest picture does. To move the arm then counts as a collision."""
        return self.condition == "hand" and self.shift is not None

    def advance(self) -> None:
        """Bring ``shift`` up to date for the next picture."""
        number = self._pictures
        self._pictures += 1
        if number not in self._visit:
            self.shift = None
        elif self._is_still:
            self.shift = np.zeros(2)
        else:
            phase = np.pi * (number - self._visit.start + 0.5) / len(self._visit)
            travel = _HAND_TRAVEL if self.condition == "hand" else _SHEET_DRIFT
            self.shift = travel * (1 - np.sin(phase)) * np.array([np.cos(self.bearing), np.sin(self.bearing)])

    def spoiled(self, picture: np.ndarray) -> np.ndarray:
        """What this room's camera makes of an RGB uint8 ``picture``."""
        if self.condition != "bad_picture":
            return picture
        return np.ascontiguousarray(self._spoil(picture))
