"""The task's geometry, in metres in the ``table`` frame.

The origin is on the table top at the middle of the near edge; y is the pushing direction and z is up.
Every simulator, MoveIt's scene and the cube finder take their numbers from here.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from pydantic import Field, model_validator

from baxter_push.settings import Length, Point, Settings, Span

PICTURE_SIZE = 128
ACTION_ANGLES = np.radians([180.0, 135.0, 90.0, 45.0, 0.0])
ACTION_DIRECTIONS = np.stack([np.cos(ACTION_ANGLES), np.sin(ACTION_ANGLES)], axis=1).round(15)
ACTION_COUNT = len(ACTION_ANGLES)
LEFT = 0
FORWARD = 2
RIGHT = 4


class Box(NamedTuple):
    """A box with its edges along the table's axes."""

    centre: tuple[float, float, float]
    size: tuple[float, float, float]

    @classmethod
    def spanning(cls, x: tuple[float, float], y: tuple[float, float], z: tuple[float, float]) -> Box:
        return cls((sum(x) / 2, sum(y) / 2, sum(z) / 2), (x[1] - x[0], y[1] - y[0], z[1] - z[0]))


class Fork(Settings):
    """The tool. The tool point is where a held cube's centre sits."""

    pocket: Length = 0.06
    wall: Length = 0.005
    reach: Length = Field(default=0.015, description="How far the prongs pass the tool point")
    height: Span = (0.005, 0.03)
    stem: Length = 0.02
    hand_height: Length = 0.14


class Camera(Settings):
    position: Point = (0.0, 0.75, 0.75)
    aim: Point = (0.0, 0.25, 0.0)
    field_of_view: float = Field(default=36.0, gt=5, lt=150, description="Degrees, over the picture's height")


class Geometry(Settings):
    """What a policy is made for: it is refused under any other values."""

    surface_x: Span = (-0.15, 0.15)
    surface_y: Span = (0.0, 0.5)
    cube: Length = 0.04
    target: Length = 0.06
    step: Length = 0.01
    fork: Fork = Fork()
    camera: Camera = Camera()

    @model_validator(mode="after")
    def _fits_together(self) -> Geometry:
        if self.cube >= self.fork.pocket:
            raise ValueError(f"a {self.cube} m cube does not fit the fork's {self.fork.pocket} m pocket")
        if self.step > self.cube:
            raise ValueError(f"a step of {self.step} m is longer than the cube; is it in cm?")
        if np.allclose(self.camera.position[:2], self.camera.aim[:2]):
            raise ValueError("the camera must not look straight down, where 'no roll' means nothing")
        return self

    @property
    def moves(self) -> np.ndarray:
        """Each action's displacement, shape (5, 2)."""
        return self.step * ACTION_DIRECTIONS

    @property
    def hand_offset(self) -> np.ndarray:
        """From the tool point, taken on the table top, to the robot's hand."""
        fork = self.fork
        return np.array([0.0, -self.cube / 2 - fork.wall - fork.stem / 2, fork.hand_height])

    @property
    def tool_parts(self) -> dict[str, Box]:
        """The tool's boxes, from the tool point taken on the table top."""
        fork, back = self.fork, -self.cube / 2
        inner, outer, rear = fork.pocket / 2, fork.pocket / 2 + fork.wall, back - fork.wall
        return {
            "back": Box.spanning((-outer, outer), (rear, back), fork.height),
            "left_prong": Box.spanning((-outer, -inner), (back, fork.reach), fork.height),
            "right_prong": Box.spanning((inner, outer), (back, fork.reach), fork.height),
            "stem": Box.spanning(
                (-fork.stem / 2, fork.stem / 2), (rear - fork.stem, rear), (fork.height[0], fork.hand_height)
            ),
        }

    @property
    def loaded_outline(self) -> Box:
        """The fork with a cube in it."""
        outer = self.fork.pocket / 2 + self.fork.wall
        return Box.spanning((-outer, outer), (-self.cube / 2 - self.fork.wall, self.cube / 2), (0.0, self.cube))

    def on_surface(self, points: np.ndarray, margin: float = 0.0) -> np.ndarray:
        """Whether each of ``points`` (..., 2) is on the work-surface grown by ``margin``."""
        (left, right), (near, far), x, y = self.surface_x, self.surface_y, points[..., 0], points[..., 1]
        margin += 1e-6  # Thirty float32 steps to the very edge are still on it.
        return (x >= left - margin) & (x <= right + margin) & (y >= near - margin) & (y <= far + margin)
