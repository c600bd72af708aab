"""Domain randomisation: the ways in which an appearance departs from the plain one.

A pair of constants is the (low, high) of a uniform range, for the wildest appearances. The order of the draws decides
what a seed gives.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from baxter_push.sim.settings import Randomisation
from baxter_push.sim.textures import TEXTURE_COUNT, TEXTURE_SIZE
from baxter_push.task import camera
from baxter_push.task.geometry import PICTURE_SIZE, Geometry

_UNIT = (0, 1)
_EITHER_WAY = (-1, 1)

_PLAIN_SHARE = 0.08  # Of appearances, which do not vary at all.
_STRENGTH = (0.2, 2.5)  # Then cut off at 1, so that most appearances are wholly wild.

_TOWARDS_LIGHT = ((-1, -1, 0.8), (1, 1, 1.4))
_AMBIENT = (0.2, 0.95)
_SHADOW = (0.05, 0.7)
_SHADOWED_SHARE = 0.75
_SHARPEST_SHADOW = 0.5  # Pixels.
_MOST_EXTRA_SOFTNESS = 5  # Pixels.

_WOODEN_SHARE = 0.4
_WOOD_WARMTH = (0.4, 1.3)
_WOOD_ABSORPTION = ((0, 0.2, 0.42), (0, 0.36, 0.62))
_PAINT_ABSORPTION = (0, 0.4)
_TABLE_BRIGHTNESS = (0.3, 1.0)
_PATTERN_CONTRASTS = np.array([[0.8], [0.3]])  # The most, for the first pattern and the second.
_PATTERNED_SHARE = 0.75
_PATTERN_TINT = (0.8, 1.2)
_FLOOR_TINT = (0.5, 1)
_TABLE_PAST_SURFACE = np.array([-0.5, 0.5])  # The most, in metres.

_BLUES = ((0, 0, 0.9), (0.3, 0.55, 1))
_GREENS = ((0, 0.8, 0), (0.45, 1, 0.45))
_YELLOWS = ((0.9, 0.75, 0), (1, 1, 0.35))
_BRIGHTNESS = (0.5, 1.1)  # Of every colour but red.
_REDS = ((0.9, -0.05, -0.05), (1, 0.08, 0.08))
_RED_PALENESS = (0, 0.24)  # Added to green and blue alike.
_RED_BRIGHTNESS = (0.55, 1.05)
_RED_UNEVENNESS = (0.9, 1.1)  # Between one scene's obstacles.
_TOOL_GREY = (0, 0.17)
_TOOL_TINT = (0, 0.04)

_ARM_SWAY = np.array([0.0, 0.004, 0.01, 0.1, 0.16])  # The most, in metres, of each link's end.
_LINK_JITTER = (-0.02, 0.02)  # Metres.
_LINK_JITTER_AXES = (0.1, 0.1, 1)  # It is mostly up and down.
_ARM_THICKNESS = (0.55, 1.3)
_LINK_THICKNESS = (0.85, 1.15)
_ARM_SHOWN_SHARE = 0.95
_ARM_REDS = ((0.4, 0, 0), (1, 0.2, 0.2))
_LIGHTEST_ARM_GREY = 0.7
_RED_LINK_SHARE = (-0.2, 1.4)  # Past both ends, so that some arms are all grey and some all red.

_CLUTTERED_SHARE = 0.5
_CLUTTERED_FROM_STRENGTH = 0.5
_CLUTTER_SIZE = (0.005, 0.05)  # Metres: half its length and width, and its height.
_CLUTTER_CLEARANCE = 0.08  # Metres from the work-surface, at least.
_CLUTTER_FARTHER = (0, 0.1)  # Metres.
_CLUTTER_Y = (-0.15, 0.5)  # Metres.

_GAIN = (0.55, 1.3)
_WHITE_BALANCE = (0.87, 1.13)
_GAIN_SLOPE = (-0.25, 0.25)
_HAZE = (-0.05, 0.18)
_HAZY_SHARE = 0.5
_BLUR = (0, 0.33)
_BLURRED_SHARE = 0.5
_MOST_NOISE = 0.05
_EDGE_SOFTNESS = (0.8, 1.8)  # Pixels.
_SOFT_EDGED_SHARE = 0.7

_CAMERA_STRENGTH = (-0.3, 1.5)  # Then cut off at 0 and 1, so that some cameras are exact and some at the limits.
_PARALLAX_SHARE = 0.5


def vary(appearances: np.ndarray, geometry: Geometry, variety: float, rng: np.random.Generator) -> None:
    """Move each appearance a random way towards a wild one, in everything but its camera.

    Args:
        appearances: Plain ones, shape (n,), changed in place.
        geometry: Gives the work-surface.
        variety: From 0 to 1: the farthest that any of them goes.
        rng: The source of every random number.
    """
    mixer = _Mixer(len(appearances), variety, rng)
    _vary_light(appearances, mixer)
    _vary_table(appearances, geometry, mixer)
    _vary_colours(appearances, mixer)
    _vary_arm(appearances["arm"], mixer)
    _vary_clutter(appearances, geometry, mixer)
    _vary_sensor(appearances, mixer)


def draw_projections(count: int, geometry: Geometry, look: Randomisation, rng: np.random.Generator) -> np.ndarray:
    """Cameras near the task's own. Some stand elsewhere, with their pictures warped back as after a transfer.

    Args:
        count: How many.
        geometry: Gives the task's camera.
        look: How much they vary.
        rng: The source of every random number.

    Returns:
        Projections, shape (count, 3, 4).
    """

    def within(limit: float, *shape: int) -> np.ndarray:
        return limit * rng.uniform(-1, 1, (count, *shape))

    own = geometry.camera
    strength = rng.uniform(*_CAMERA_STRENGTH, (count, 1)).clip(0, 1)
    position = own.position + strength * within(look.camera_shift, 3)
    aim = own.aim + strength * within(look.camera_shift, 3) * (1, 1, 0)
    matrix = camera.intrinsics(own.field_of_view * (1 + strength[:, 0] * within(look.camera_zoom)))
    roll = np.radians(strength[:, 0] * within(look.camera_roll))
    apparent = camera.compose(matrix, camera.look_at(position, aim, roll), position)

    offset = strength * within(look.parallax, 3)
    stands_elsewhere = rng.random((count, 1)) < _PARALLAX_SHARE
    real_position = np.where(stands_elsewhere, position + offset, position)
    real = camera.compose(matrix, camera.look_at(real_position, aim), real_position)
    return camera.aligning_homography(real, apparent, geometry.cube / 2) @ real


class _Mixer:
    """Draws wild values for a batch, and moves each appearance towards them by its own strength."""

    def __init__(self, count: int, variety: float, rng: np.random.Generator) -> None:
        self.count = count
        self.rng = rng
        strength = variety * np.minimum(rng.uniform(*_STRENGTH, count), 1)
        self.strength = np.where(rng.random(count) > _PLAIN_SHARE, strength, 0)

    def uniform(self, span: tuple[Any, Any], *shape: int) -> np.ndarray:
        """Values of shape (count, *shape)."""
        return self.rng.uniform(*span, (self.count, *shape))

    def chance(self, share: float, *shape: int) -> np.ndarray:
        """Flags of shape (count, *shape), of which ``share`` are set."""
        return self.uniform(_UNIT, *shape) < share

    def sometimes(self, values: np.ndarray, share: float, *shape: int) -> np.ndarray:
        """``values`` where a ``chance`` comes up, and 0 elsewhere."""
        return np.where(self.chance(share, *shape), values, 0)

    def mix(self, field: np.ndarray, wild: np.ndarray) -> None:
        """Move a field of the appearances, in place, towards its wild values."""
        strength = np.expand_dims(self.strength, tuple(range(1, field.ndim)))
        field += strength * (wild - field)


def _vary_light(appearances: np.ndarray, mixer: _Mixer) -> None:
    light = appearances["light"]
    mixer.mix(light, mixer.uniform(_TOWARDS_LIGHT, 3))
    light /= np.linalg.norm(light, axis=1, keepdims=True)
    mixer.mix(appearances["ambient"], mixer.uniform(_AMBIENT))
    mixer.mix(appearances["shadow"], mixer.sometimes(mixer.uniform(_SHADOW), _SHADOWED_SHARE))
    mixer.mix(appearances["shadow_softness"], _SHARPEST_SHADOW + _MOST_EXTRA_SOFTNESS * mixer.uniform(_UNIT) ** 3)


def _vary_table(appearances: np.ndarray, geometry: Geometry, mixer: _Mixer) -> None:
    wood = 1 - mixer.uniform(_WOOD_WARMTH, 1) * mixer.uniform(_WOOD_ABSORPTION, 3)
    is_wooden = mixer.chance(_WOODEN_SHARE, 1)
    paint = 1 - mixer.uniform(_PAINT_ABSORPTION, 3) * mixer.uniform(_UNIT, 1)
    colour = np.where(is_wooden, wood, paint) * mixer.uniform(_TABLE_BRIGHTNESS, 1)
    mixer.mix(appearances["table_colour"], colour)

    patterns = appearances["patterns"]
    layers = patterns.shape[1]
    patterns["index"] = mixer.rng.integers(TEXTURE_COUNT, size=patterns.shape)
    patterns["row"], patterns["column"] = mixer.rng.integers(TEXTURE_SIZE - PICTURE_SIZE, size=(2, *patterns.shape))
    contrast = mixer.uniform(_EITHER_WAY, layers, 1) * _PATTERN_CONTRASTS
    contrast = mixer.sometimes(contrast, _PATTERNED_SHARE, layers, 1)
    mixer.mix(patterns["colour"], contrast * colour[:, None] * mixer.uniform(_PATTERN_TINT, layers, 3))

    mixer.mix(appearances["floor_colour"], mixer.uniform(_UNIT, 1) * mixer.uniform(_FLOOR_TINT, 3))
    for field, span in (("table_x", geometry.surface_x), ("table_y", geometry.surface_y)):
        mixer.mix(appearances[field], span + _TABLE_PAST_SURFACE * mixer.uniform(_UNIT, 2) ** 2)


def _vary_colours(appearances: np.ndarray, mixer: _Mixer) -> None:
    blue = mixer.uniform(_BLUES, 3)
    object_brightness = mixer.uniform(_BRIGHTNESS, 1)
    mixer.mix(appearances["object_colour"], blue * object_brightness)
    for field in ("purple_colour", "orange_colour"):  # These keep their hues, which tell the objects apart.
        mixer.mix(appearances[field], appearances[field] * object_brightness)
    mixer.mix(appearances["target_colour"], mixer.uniform(_GREENS, 3) * mixer.uniform(_BRIGHTNESS, 1))

    reds = appearances["obstacle_colours"]
    paleness = mixer.uniform(_RED_PALENESS, 1, 1) * (0, 1, 1)
    red = (paleness + mixer.uniform(_REDS, 1, 3)).clip(0) * mixer.uniform(_RED_BRIGHTNESS, 1, 1)
    mixer.mix(reds, red * mixer.uniform(_RED_UNEVENNESS, reds.shape[1], 1))

    yellows = appearances["distractor_colours"]
    mixer.mix(yellows, mixer.uniform(_YELLOWS, yellows.shape[1], 3) * mixer.uniform(_BRIGHTNESS, yellows.shape[1], 1))
    mixer.mix(appearances["tool_colour"], mixer.uniform(_TOOL_GREY, 1) + mixer.uniform(_TOOL_TINT, 3))


def _vary_arm(arm: np.ndarray, mixer: _Mixer) -> None:
    links = arm.shape[1]
    sway = _ARM_SWAY[:, None] * mixer.uniform(_EITHER_WAY, 1, 3)
    jitter = mixer.uniform(_LINK_JITTER, links, 3) * _LINK_JITTER_AXES
    mixer.mix(arm["end"], arm["end"] + sway + jitter)

    radii = arm["radius"] * mixer.uniform(_ARM_THICKNESS, 1) * mixer.uniform(_LINK_THICKNESS, links)
    mixer.mix(arm["radius"], mixer.sometimes(radii, _ARM_SHOWN_SHARE, 1))

    red = mixer.uniform(_ARM_REDS, 1, 3)
    grey = _LIGHTEST_ARM_GREY * mixer.uniform(_UNIT, links, 1) ** 3
    is_red = mixer.uniform(_UNIT, links, 1) < mixer.uniform(_RED_LINK_SHARE, 1, 1)
    mixer.mix(arm["colour"], np.where(is_red, red, grey))


def _vary_clutter(appearances: np.ndarray, geometry: Geometry, mixer: _Mixer) -> None:
    """Boxes of any colour, clear of the work-surface."""
    clutter = appearances["clutter"]
    boxes = clutter.shape[1]
    counts = mixer.sometimes(mixer.rng.integers(boxes + 1, size=mixer.count), _CLUTTERED_SHARE)
    appearances["clutter_count"] = np.where(mixer.strength > _CLUTTERED_FROM_STRENGTH, counts, 0)
    for field in ("half_x", "half_y", "top"):
        clutter[field] = mixer.uniform(_CLUTTER_SIZE, boxes)

    left, right = geometry.surface_x
    beyond = (
        _CLUTTER_CLEARANCE + np.hypot(clutter["half_x"], clutter["half_y"]) + mixer.uniform(_CLUTTER_FARTHER, boxes)
    )
    on_the_left = mixer.chance(0.5, boxes)
    clutter["x"] = np.where(on_the_left, left - beyond, right + beyond)
    clutter["y"] = mixer.uniform(_CLUTTER_Y, boxes)
    clutter["yaw"] = mixer.uniform((0, np.pi), boxes)
    appearances["clutter_colours"] = mixer.uniform(_UNIT, boxes, 3)


def _vary_sensor(appearances: np.ndarray, mixer: _Mixer) -> None:
    mixer.mix(appearances["gain"], mixer.uniform(_GAIN, 1) * mixer.uniform(_WHITE_BALANCE, 3))
    mixer.mix(appearances["gain_slope"], mixer.uniform(_GAIN_SLOPE, 2))
    mixer.mix(appearances["haze"], mixer.sometimes(mixer.uniform(_HAZE), _HAZY_SHARE))
    mixer.mix(appearances["blur"], mixer.sometimes(mixer.uniform(_BLUR), _BLURRED_SHARE))
    mixer.mix(appearances["noise"], _MOST_NOISE * mixer.uniform(_UNIT) ** 2)
    mixer.mix(appearances["edge_softness"], mixer.sometimes(mixer.uniform(_EDGE_SOFTNESS), _SOFT_EDGED_SHARE))
