"""The simulated labs. The stand-ins take the place of a real one: training never sees them."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from baxter_push.sim.appearance import TOWARDS_LIGHT
from baxter_push.task import camera
from baxter_push.task.geometry import PICTURE_SIZE, Box, Camera, Geometry
from baxter_push.task.palette import LAMP, PALETTE, STAND_IN_CLUTTER, STAND_IN_LAMP, STAND_IN_PALETTE, Palette, Rgb
from baxter_push.task.palette_settings import PaletteSettings

KINECT_SIZE = (512, 424)  # Width and height, in pixels.
KINECT = Camera(position=(-0.12, 0.8, 0.62), aim=(0.0, 0.24, 0.0), field_of_view=60.0)

# How the stand-ins' cameras differ from the task's.
_AIM_ERROR = (-0.015, 0.01, 0.0)  # Metres.
_EXTRA_FIELD_OF_VIEW = 2  # Degrees.
_SIMILAR_POSITION_ERROR = (0.03, -0.025, 0.02)  # Metres.
_DISTINCT_TURN = np.radians(-40)  # Round the point that it is aimed at.
_DISTINCT_HEIGHT_SHARE = 0.95
_CLUTTER = (
    Box((0.31, 0.1, 0.04), (0.09, 0.16, 0.08)),
    Box((-0.3, 0.16, 0.02), (0.1, 0.13, 0.04)),
    Box((-0.27, 0.42, 0.015), (0.03, 0.1, 0.03)),
    Box((0.3, 0.38, 0.005), (0.07, 0.09, 0.01)),
    Box((-0.24, -0.1, 0.05), (0.08, 0.08, 0.1)),
)


class Lab(NamedTuple):
    """A simulated cell's surroundings, and the faults of its camera and arm. The defaults have none."""

    camera: Camera
    roll: float = 0.0  # The camera's, in degrees.
    size: tuple[int, int] = (PICTURE_SIZE, PICTURE_SIZE)  # Its pictures' width and height.
    wooden: bool = False  # The table.
    light: tuple[float, float, float] = TOWARDS_LIGHT
    light_colour: Rgb = LAMP
    ambient: float = 0.5  # The brightness of the light that comes from all round.
    palette: Palette = PALETTE
    clutter: tuple[tuple[Box, Rgb], ...] = ()
    blur: float = 0.0  # One sigma in pixels.
    noise: float = 0.0  # One sigma in levels.
    joint_bias: tuple[float, ...] = (0.0,) * 7  # What the encoders do not know, in radians.
    joint_noise: float = 0.0  # How far each joint misses each target, one sigma in radians.

    @property
    def object_colour(self) -> Rgb:
        """Of the paper's cube."""
        return self.palette.object

    @property
    def obstacle_colour(self) -> Rgb:
        """Of the obstacles."""
        return self.palette.obstacle

    @property
    def target_colour(self) -> Rgb:
        """Of the marks of goals."""
        return self.palette.target

    @property
    def intrinsics(self) -> np.ndarray:
        """The camera matrix, shape (3, 3)."""
        return camera.intrinsics(self.camera.field_of_view, *self.size)

    @property
    def optical_R_table(self) -> np.ndarray:
        """The camera's rotation, shape (3, 3)."""
        return camera.look_at(self.camera.position, self.camera.aim, np.radians(self.roll))

    def degrade(self, picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """What this lab's camera makes of a clean render.

        Args:
            picture: RGB, uint8.
            rng: Draws the noise.
        """
        if not self.noise:
            return picture
        return blurred_and_noisy(picture, self.blur, self.noise, rng)


def blurred_and_noisy(picture: np.ndarray, blur: float, noise: float, rng: np.random.Generator) -> np.ndarray:
    """A copy of a picture with a real camera's faults.

    Args:
        picture: RGB, uint8.
        blur: One sigma in pixels.
        noise: One sigma in levels.
        rng: Draws the noise.
    """
    blurred = cv2.GaussianBlur(picture, (0, 0), blur)
    grain = rng.standard_normal(picture.shape, np.float32)
    return cv2.addWeighted(blurred, 1.0, grain, noise, 0.0, dtype=cv2.CV_8U)


def lab_named(name: str, geometry: Geometry, palette: PaletteSettings | None = None) -> Lab:
    """One of the three labs.

    Args:
        name: ``plain`` is the task as specified. Of the stand-ins, ``similar`` has its camera 4.4 cm and 3 degrees
            off, and ``distinct`` has it 40 degrees round the table.
        geometry: Gives the task's camera.
        palette: Whichever colours the user has changed take the place of the lab's.
    """
    palette = palette or PaletteSettings()
    own = geometry.camera
    if name == "plain":
        return Lab(own, palette=palette.laid_over(PALETTE))
    if name == "distinct":
        cos = np.cos(_DISTINCT_TURN)
        sin = np.sin(_DISTINCT_TURN)
        swing = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, _DISTINCT_HEIGHT_SHARE]])
        position = own.aim + swing @ np.subtract(own.position, own.aim)
    else:
        position = np.add(own.position, _SIMILAR_POSITION_ERROR)
    aim = np.add(own.aim, _AIM_ERROR)
    return Lab(
        Camera(position=tuple(position), aim=tuple(aim), field_of_view=own.field_of_view + _EXTRA_FIELD_OF_VIEW),
        roll=2.0,
        size=(256, 192),
        wooden=True,
        light=(-0.8, 0.25, 1.0),
        light_colour=STAND_IN_LAMP,
        ambient=0.35,
        palette=palette.laid_over(STAND_IN_PALETTE),
        clutter=tuple(zip(_CLUTTER, STAND_IN_CLUTTER)),
        blur=0.9,
        noise=5.0,
        joint_bias=(0.002, 0.0005, -0.001, -0.001, 0.002, 0.002, 0.004),
        joint_noise=0.0007,
    )
