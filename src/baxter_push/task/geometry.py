"""The task's geometry, in metres in the ``table`` frame.

The origin is on the table top at the middle of the near edge; y is the pushing direction and z is up.
Every simulator, MoveIt's scene and the cube finder take their numbers from here.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from pydantic import Field, model_validator

from baxter_push.settings import Length, Point, Settings, Span

PICTURE_SIZE = 128  # Pixels, each way.
ACTION_ANGLES = np.radians([180.0, 135.0, 90.0, 45.0, 0.0])  # From +x, in the fork's frame.
ACTION_DIRECTIONS = np.stack([np.cos(ACTION_ANGLES), np.sin(ACTION_ANGLES)], axis=1).round(15)
ACTION_COUNT = len(ACTION_ANGLES)
LEFT = 0
FORWARD = 2
RIGHT = 4
_ROUNDING = 1e-6  # Metres. Thirty float32 steps to the very edge of the work-surface are still on it.


class Box(NamedTuple):
    """A box with its edges along the table's axes."""

    centre: tuple[float, float, float]
    size: tuple[float, float, float]

    @classmethod
    def spanning(cls, x: tuple[float, float], y: tuple[float, float], z: tuple[float, float]) -> Box:
        """The box between limits.

        Args:
            x: Its (low, high) along x.
            y: Along y.
            z: Along z.
        """
        centre = (sum(x) / 2, sum(y) / 2, sum(z) / 2)
        size = (x[1] - x[0], y[1] - y[0], z[1] - z[0])
        return cls(centre, size)


class Fork(Settings):
    """The tool. The tool point is where a held cube's centre sits."""

    pocket: Length = Field(default=0.06, description="The width between the prongs, in metres")
    wall: Length = Field(default=0.005, description="The thickness of the prongs and the back plate, in metres")
    reach: Length = Field(default=0.015, description="How far the prongs pass the tool point, in metres")
    height: Span = Field(default=(0.005, 0.03), description="Of its lower and upper edges above the table, in metres")
    stem: Length = Field(default=0.02, description="The side of the square stem that joins it to the hand, in metres")
    hand_height: Length = Field(default=0.14, description="Of the robot's hand above the table, in metres")


class Camera(Settings):
    """The camera that the policy sees through. It has no roll."""

    position: Point = Field(default=(0.0, 0.75, 0.75), description="In the table frame, in metres")
    aim: Point = Field(default=(0.0, 0.25, 0.0), description="The point in the middle of the picture, in metres")
    field_of_view: float = Field(default=36.0, gt=5, lt=150, description="Over the picture's height, in degrees")


class Geometry(Settings):
    """What a policy is made for: it is refused under any other values."""

    surface_x: Span = Field(default=(-0.15, 0.15), description="The work-surface's side edges, in metres")
    surface_y: Span = Field(default=(0.0, 0.5), description="The work-surface's near and far edges, in metres")
    cube: Length = Field(default=0.04, description="The side of a cube, in metres")
    target: Length = Field(default=0.06, description="The side of the flat green square, in metres")
    step: Length = Field(default=0.01, description="The length of one push, in metres")
    fork: Fork = Fork()
    camera: Camera = Camera()

    @model_validator(mode="after")
    def _fits_together(self) -> Geometry:
        if self.cube >= self.fork.pocket:
            raise ValueError(f"a {self.cube} m cube does not fit the fork's {self.fork.pocket} m pocket")
        if not 0 <= self.fork.height[0] < self.cube:
            raise ValueError("fork.height must start between the table and the top of a cube")
        if self.camera.position[2] <= self.cube:
            raise ValueError("camera.position must be above the cubes")
        if self.step > self.cube:
            raise ValueError(f"a step of {self.step} m is longer than the cube; is it in cm?")
        if np.allclose(self.camera.position[:2], self.camera.aim[:2]):
            raise ValueError("the camera must not look straight down, where 'no roll' means nothing")
        return self

    def looks_like(self, other: Geometry) -> bool:
        """Whether the ``other`` gives the same pictures. It may have another step."""
        return self == other.model_copy(update={"step": self.step})

    @property
    def moves(self) -> np.ndarray:
        """Each action's displacement in the fork's frame, shape (5, 2)."""
        return self.step * ACTION_DIRECTIONS

    @property
    def hand_offset(self) -> np.ndarray:
        """From the tool point, taken on the table top, to the robot's hand, in the fork's frame."""
        fork = self.fork
        return np.array([0.0, -self.cube / 2 - fork.wall - fork.stem / 2, fork.hand_height])

    @property
    def tool_parts(self) -> dict[str, Box]:
        """The tool's boxes in the fork's frame, from the tool point taken on the table top."""
        fork = self.fork
        inner = fork.pocket / 2
        outer = inner + fork.wall
        back = -self.cube / 2
        rear = back - fork.wall
        half_stem = fork.stem / 2
        return {
            "back": Box.spanning((-outer, outer), (rear, back), fork.height),
            "left_prong": Box.spanning((-outer, -inner), (back, fork.reach), fork.height),
            "right_prong": Box.spanning((inner, outer), (back, fork.reach), fork.height),
            "stem": Box.spanning((-half_stem, half_stem), (rear - fork.stem, rear), (fork.height[0], fork.hand_height)),
        }

    @property
    def loaded_outline(self) -> Box:
        """The fork with a cube in it."""
        outer = self.fork.pocket / 2 + self.fork.wall
        rear = -self.cube / 2 - self.fork.wall
        return Box.spanning((-outer, outer), (rear, self.cube / 2), (0.0, self.cube))

    def on_surface(self, points: np.ndarray, margin: float = 0.0) -> np.ndarray:
        """Whether points are on the work-surface.

        Args:
            points: Shape (..., 2).
            margin: Metres by which to grow the work-surface first, or to shrink it if negative.

        Returns:
            Flags, shape (...).
        """
        left, right = self.surface_x
        near, far = self.surface_y
        x = points[..., 0]
        y = points[..., 1]
        margin += _ROUNDING
        return (x >= left - margin) & (x <= right + margin) & (y >= near - margin) & (y <= far + margin)
