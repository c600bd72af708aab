"""The simulated labs. The stand-ins take the place of a real one: training never sees them."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from baxter_push.task import camera
from baxter_push.task.geometry import PICTURE_SIZE, Box, Camera, Geometry
from baxter_push.task.palette import PALETTE

Rgb = tuple  # Of three shares.
KINECT_SIZE = (512, 424)
KINECT = Camera(position=(-0.12, 0.8, 0.62), aim=(0.0, 0.24, 0.0), field_of_view=60.0)
_CLUTTER = (
    (Box((0.31, 0.1, 0.04), (0.09, 0.16, 0.08)), (0.85, 0.8, 0.7)),
    (Box((-0.3, 0.16, 0.02), (0.1, 0.13, 0.04)), (0.7, 0.12, 0.1)),
    (Box((-0.27, 0.42, 0.015), (0.03, 0.1, 0.03)), (0.15, 0.25, 0.7)),
    (Box((0.3, 0.38, 0.005), (0.07, 0.09, 0.01)), (0.2, 0.5, 0.25)),
    (Box((-0.24, -0.1, 0.05), (0.08, 0.08, 0.1)), (0.9, 0.75, 0.1)),
)


class Lab(NamedTuple):
    camera: Camera
    roll: float = 0.0  # Degrees.
    size: tuple[int, int] = (PICTURE_SIZE, PICTURE_SIZE)
    wooden: bool = False
    light: tuple[float, float, float] = (0.3, 0.4, 1.0)  # Towards it.
    light_colour: Rgb = (0.55, 0.55, 0.55)
    ambient: float = 0.5
    object_colour: Rgb = PALETTE.object
    obstacle_colour: Rgb = PALETTE.obstacle
    target_colour: Rgb = PALETTE.target
    clutter: tuple[tuple[Box, Rgb], ...] = ()
    blur: float = 0.0  # Sigma in pixels.
    noise: float = 0.0  # Sigma in levels.
    joint_bias: tuple[float, ...] = (0.0,) * 7  # What the encoders do not know, in radians.
    joint_noise: float = 0.0  # How far each joint misses each target, one sigma.

    @property
    def intrinsics(self) -> np.ndarray:
        return camera.intrinsics(self.camera.field_of_view, *self.size)

    @property
    def optical_R_table(self) -> np.ndarray:
        return camera.look_at(self.camera.position, self.camera.aim, np.radians(self.roll))

    def degrade(self, picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """What this lab's camera makes of a clean render."""
        if not self.noise:
            return picture
        blurred = cv2.GaussianBlur(picture, (0, 0), self.blur)
        grain = rng.standard_normal(picture.shape, np.float32)
        return cv2.addWeighted(blurred, 1.0, grain, self.noise, 0.0, dtype=cv2.CV_8U)


def lab_named(name: str, geometry: Geometry) -> Lab:
    """``plain`` is the task as specified. ``similar`` has its camera 4.4 cm and 3 degrees off, ``distinct`` 40
    degrees round the table."""
    own = geometry.camera
    if name == "plain":
        return Lab(own)
    position, aim = np.add(own.position, (0.03, -0.025, 0.02)), np.add(own.aim, (-0.015, 0.01, 0.0))
    if name == "distinct":
        cos, sin = np.cos(np.radians(-40)), np.sin(np.radians(-40))
        position = own.aim + np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 0.95]]) @ np.subtract(
            own.position, own.aim
        )
    return Lab(
        Camera(position=tuple(position), aim=tuple(aim), field_of_view=own.field_of_view + 2),
        roll=2.0,
        size=(256, 192),
        wooden=True,
        light=(-0.8, 0.25, 1.0),
        light_colour=(0.75, 0.66, 0.5),
        ambient=0.35,
        object_colour=(0.15, 0.35, 0.75),
        obstacle_colour=(0.8, 0.16, 0.18),
        target_colour=(0.25, 0.65, 0.3),
        clutter=_CLUTTER,
        blur=0.9,
        noise=5.0,
        joint_bias=(0.002, 0.0005, -0.001, -0.001, 0.002, 0.002, 0.004),
        joint_noise=0.0007,
    )
