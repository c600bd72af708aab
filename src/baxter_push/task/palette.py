"""The colour of each thing in a picture. Both simulators and the cube finder read it."""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple, Tuple

Rgb = Tuple[float, float, float]


class BodyColour(IntEnum):
    """The colours that a scene's bodies come in. Each is an index into a ``Palette``, and checkpoints store it."""

    BLUE = 0
    RED = 1
    YELLOW = 2
    PURPLE = 3
    ORANGE = 4


class Palette(NamedTuple):
    """Red, green and blue, each from 0 to 1. The bodies' colours come first, in the order of ``BodyColour``."""

    object: Rgb = (0.08, 0.15, 0.85)
    obstacle: Rgb = (0.85, 0.08, 0.08)
    distractor: Rgb = (0.9, 0.8, 0.1)
    purple_object: Rgb = (0.5, 0.15, 0.7)
    orange_object: Rgb = (0.95, 0.5, 0.08)
    target: Rgb = (0.1, 0.75, 0.15)
    tool: Rgb = (0.07, 0.07, 0.07)
    table: Rgb = (0.62, 0.62, 0.62)


PALETTE = Palette()
LAMP: Rgb = (0.55, 0.55, 0.55)

# What the built-in simulator draws round the task.
BUILTIN_FLOOR: Rgb = (0.3, 0.3, 0.3)
ARM_RED: Rgb = (0.6, 0.1, 0.1)
ARM_BLACK: Rgb = (0.12, 0.12, 0.12)

# What Gazebo draws round the task.
GAZEBO_FLOOR: Rgb = (0.35, 0.35, 0.37)
TABLE_LEG: Rgb = (0.2, 0.2, 0.2)
CAMERA_HOUSING: Rgb = (0.1, 0.1, 0.1)
UNPAINTED_MESH: Rgb = (0.2, 0.2, 0.2)

# The labs that stand in for a real one. Training never sees these.
STAND_IN_PALETTE = Palette(object=(0.15, 0.35, 0.75), obstacle=(0.8, 0.16, 0.18), target=(0.25, 0.65, 0.3))
STAND_IN_LAMP: Rgb = (0.75, 0.66, 0.5)
STAND_IN_CLUTTER: tuple[Rgb, ...] = (
    (0.85, 0.8, 0.7),
    (0.7, 0.12, 0.1),
    (0.15, 0.25, 0.7),
    (0.2, 0.5, 0.25),
    (0.9, 0.75, 0.1),
)
