"""How a picture looks, apart from the scene in it, and how that is randomised."""

from __future__ import annotations

from typing import Any

import numpy as np

from baxter_push.sim.settings import Randomisation
from baxter_push.sim.textures import GRAIN_SIZE, TEXTURE_COUNT, TEXTURE_SIZE
from baxter_push.task import camera
from baxter_push.task.geometry import PICTURE_SIZE, Geometry
from baxter_push.task.palette import PALETTE
from baxter_push.task.scene import BODY, MAX_DISTRACTORS, MAX_OBSTACLES

ARM_LINKS = 5
CLUTTER = 4
RGB = ("f4", (3,))
# A capsule. It starts where the last one ended, the first at the hand; `end` is measured from the hand.
LINK = np.dtype([("end", "f4", (3,)), ("radius", "f4"), ("colour", *RGB)])
PATTERN = np.dtype([("index", "i4"), ("row", "i4"), ("column", "i4"), ("colour", *RGB)])
APPEARANCE = np.dtype(
    [
        ("projection", "f4", (3, 4)),
        ("eye", "f4", (3,)),
        ("light", "f4", (3,)),  # A unit vector towards it.
        ("ambient", "f4"),
        ("shadow", "f4"),
        ("shadow_softness", "f4"),
        ("edge_softness", "f4"),  # 1 is anti-aliased, 0 is not.
        ("table_colour", *RGB),
        ("patterns", PATTERN, (2,)),
        ("table_x", "f4", (2,)),
        ("table_y", "f4", (2,)),
        ("floor_colour", *RGB),
        ("object_colour", *RGB),
        ("target_colour", *RGB),
        ("tool_colour", *RGB),
        ("obstacle_colours", "f4", (MAX_OBSTACLES, 3)),
        ("distractor_colours", "f4", (MAX_DISTRACTORS, 3)),
        ("arm", LINK, (ARM_LINKS,)),
        ("clutter_count", "i4"),
        ("clutter", BODY, (CLUTTER,)),
        ("clutter_colours", "f4", (CLUTTER, 3)),
        ("gain", *RGB),
        ("gain_slope", "f4", (2,)),
        ("haze", "f4"),
        ("blur", "f4"),
        ("noise", "f4"),
        ("grain_offset", "i4"),
    ]
)

_ARM_RED, _ARM_BLACK = (0.6, 0.1, 0.1), (0.12, 0.12, 0.12)
# Baxter's cuff, wrist, wrist joint, forearm and elbow, roughly, with the hand pointing down.
_ARM = [
    ((0, 0, 0.06), 0.038, _ARM_BLACK),
    ((0, 0, 0.13), 0.05, _ARM_BLACK),
    ((0, 0, 0.23), 0.06, _ARM_BLACK),
    ((-0.125, 0.083, 0.455), 0.055, _ARM_RED),
    ((-0.175, 0.117, 0.54), 0.06, _ARM_RED),
]
_PLAIN_SHARE = 0.08


def plain_appearance(geometry: Geometry) -> np.ndarray:
    """A grey table, evenly lit, from the task's camera. Shape (1,)."""
    plain = np.zeros(1, APPEARANCE)
    set_projection(plain, camera.projection_of(geometry.camera))
    plain["light"] = np.array([0.3, 0.4, 1.0]) / np.sqrt(1.25)
    plain["ambient"], plain["shadow"], plain["shadow_softness"], plain["edge_softness"] = 0.55, 0.2, 1.5, 1.0
    plain["table_colour"], plain["floor_colour"] = PALETTE.table, 0.3
    plain["table_x"], plain["table_y"] = (
        np.add(geometry.surface_x, (-0.35, 0.35)),
        np.add(geometry.surface_y, (-0.3, 0.2)),
    )
    plain["object_colour"], plain["obstacle_colours"] = PALETTE.object, PALETTE.obstacle
    plain["target_colour"], plain["tool_colour"] = PALETTE.target, PALETTE.tool
    plain["distractor_colours"], plain["arm"], plain["gain"] = PALETTE.distractor, _ARM, 1.0
    return plain


def set_projection(appearances: np.ndarray, projection: np.ndarray) -> None:
    appearances["projection"], appearances["eye"] = projection, camera.position_of(projection)


def draw_appearances(count: int, geometry: Geometry, look: Randomisation, rng: np.random.Generator) -> np.ndarray:
    """``count`` appearances. Each lies a random way from the plain one towards a wild one."""
    drawn = np.repeat(plain_appearance(geometry), count)
    if look.variety:
        mixer = _Mixer(count, look.variety, rng)
        for vary in (_vary_light, _vary_table, _vary_things, _vary_arm, _vary_clutter, _vary_sensor):
            vary(drawn, geometry, mixer)
    if look.camera_shift or look.camera_roll or look.camera_zoom or look.parallax:
        set_projection(drawn, _draw_projections(count, geometry, look, rng))
    return drawn


def refresh_grain(appearances: np.ndarray, rng: np.random.Generator) -> None:
    """Give the next picture its own sensor noise."""
    appearances["grain_offset"] = rng.integers(GRAIN_SIZE - 3 * PICTURE_SIZE**2, size=len(appearances))


class _Mixer:
    def __init__(self, count: int, variety: float, rng: np.random.Generator) -> None:
        self.count, self.rng = count, rng
        self.strength = variety * np.minimum(rng.uniform(0.2, 2.5, count), 1) * (rng.random(count) > _PLAIN_SHARE)

    def uniform(self, low: Any, high: Any, *shape: int) -> np.ndarray:
        return self.rng.uniform(low, high, (self.count, *shape))

    def chance(self, share: float, *shape: int) -> np.ndarray:
        return self.uniform(0, 1, *shape) < share

    def mix(self, field: np.ndarray, wild: np.ndarray) -> None:
        field += self.strength.reshape(-1, *[1] * (field.ndim - 1)) * (wild - field)


def _vary_light(drawn: np.ndarray, geometry: Geometry, m: _Mixer) -> None:
    m.mix(drawn["light"], m.uniform((-1, -1, 0.8), (1, 1, 1.4), 3))
    drawn["light"] /= np.linalg.norm(drawn["light"], axis=1, keepdims=True)
    m.mix(drawn["ambient"], m.uniform(0.2, 0.95))
    m.mix(drawn["shadow"], m.uniform(0.05, 0.7) * m.chance(0.75))
    m.mix(drawn["shadow_softness"], 0.5 + 5 * m.uniform(0, 1) ** 3)


def _vary_table(drawn: np.ndarray, geometry: Geometry, m: _Mixer) -> None:
    warmth = m.uniform(0.4, 1.3, 1)
    wood = 1 - warmth * m.uniform((0, 0.2, 0.42), (0, 0.36, 0.62), 3)
    tint = np.where(m.chance(0.4, 1), wood, 1 - m.uniform(0, 0.4, 3) * m.uniform(0, 1, 1))
    colour = tint * m.uniform(0.3, 1.0, 1)
    m.mix(drawn["table_colour"], colour)
    patterns = drawn["patterns"]
    patterns["index"] = m.rng.integers(TEXTURE_COUNT, size=patterns.shape)
    patterns["row"], patterns["column"] = m.rng.integers(TEXTURE_SIZE - PICTURE_SIZE, size=(2, *patterns.shape))
    contrast = m.uniform(-1, 1, 2, 1) * np.array([[0.8], [0.3]]) * m.chance(0.75, 2, 1)
    m.mix(patterns["colour"], contrast * colour[:, None] * m.uniform(0.8, 1.2, 2, 3))
    m.mix(drawn["floor_colour"], m.uniform(0, 1, 1) * m.uniform(0.5, 1, 3))
    for field, span in (("table_x", geometry.surface_x), ("table_y", geometry.surface_y)):
        m.mix(drawn[field], span + np.array([-0.5, 0.5]) * m.uniform(0, 1, 2) ** 2)


def _vary_things(drawn: np.ndarray, geometry: Geometry, m: _Mixer) -> None:
    def shade(low: tuple[float, ...], high: tuple[float, ...], *shape: int) -> np.ndarray:
        return m.uniform(low, high, *shape, 3) * m.uniform(0.5, 1.1, *shape, 1)

    m.mix(drawn["object_colour"], shade((0, 0, 0.9), (0.3, 0.55, 1)))
    m.mix(drawn["target_colour"], shade((0, 0.8, 0), (0.45, 1, 0.45)))
    red = (m.uniform(0, 0.24, 1, 1) * (0, 1, 1) + m.uniform((0.9, -0.05, -0.05), (1, 0.08, 0.08), 1, 3)).clip(0)
    m.mix(drawn["obstacle_colours"], red * m.uniform(0.55, 1.05, 1, 1) * m.uniform(0.9, 1.1, MAX_OBSTACLES, 1))
    m.mix(drawn["distractor_colours"], shade((0.9, 0.75, 0), (1, 1, 0.35), MAX_DISTRACTORS))
    m.mix(drawn["tool_colour"], m.uniform(0, 0.17, 1) + m.uniform(0, 0.04, 3))


def _vary_arm(drawn: np.ndarray, geometry: Geometry, m: _Mixer) -> None:
    arm = drawn["arm"]
    sway = np.array([0.0, 0.004, 0.01, 0.1, 0.16])[:, None] * m.uniform(-1, 1, 1, 3)
    m.mix(arm["end"], arm["end"] + sway + m.uniform(-0.02, 0.02, ARM_LINKS, 3) * (0.1, 0.1, 1))
    m.mix(arm["radius"], arm["radius"] * m.uniform(0.55, 1.3, 1) * m.uniform(0.85, 1.15, ARM_LINKS) * m.chance(0.95, 1))
    red = m.uniform((0.4, 0, 0), (1, 0.2, 0.2), 1, 3)
    grey = 0.7 * m.uniform(0, 1, ARM_LINKS, 1) ** 3
    m.mix(arm["colour"], np.where(m.uniform(0, 1, ARM_LINKS, 1) < m.uniform(-0.2, 1.4, 1, 1), red, grey))


def _vary_clutter(drawn: np.ndarray, geometry: Geometry, m: _Mixer) -> None:
    """Boxes of any colour, clear of the work-surface."""
    clutter = drawn["clutter"]
    drawn["clutter_count"] = m.rng.integers(CLUTTER + 1, size=m.count) * m.chance(0.5) * (m.strength > 0.5)
    for field in ("half_x", "half_y", "top"):
        clutter[field] = m.uniform(0.005, 0.05, CLUTTER)
    beyond = 0.08 + np.hypot(clutter["half_x"], clutter["half_y"]) + m.uniform(0, 0.1, CLUTTER)
    clutter["x"] = np.where(m.chance(0.5, CLUTTER), geometry.surface_x[0] - beyond, geometry.surface_x[1] + beyond)
    clutter["y"], clutter["yaw"] = m.uniform(-0.15, 0.5, CLUTTER), m.uniform(0, np.pi, CLUTTER)
    drawn["clutter_colours"] = m.uniform(0, 1, CLUTTER, 3)


def _vary_sensor(drawn: np.ndarray, geometry: Geometry, m: _Mixer) -> None:
    m.mix(drawn["gain"], m.uniform(0.55, 1.3, 1) * m.uniform(0.87, 1.13, 3))
    m.mix(drawn["gain_slope"], m.uniform(-0.25, 0.25, 2))
    m.mix(drawn["haze"], m.uniform(-0.05, 0.18) * m.chance(0.5))
    m.mix(drawn["blur"], m.uniform(0, 0.33) * m.chance(0.5))
    m.mix(drawn["noise"], 0.05 * m.uniform(0, 1) ** 2)
    m.mix(drawn["edge_softness"], m.uniform(0.8, 1.8) * m.chance(0.7))
    refresh_grain(drawn, m.rng)


def _draw_projections(count: int, geometry: Geometry, look: Randomisation, rng: np.random.Generator) -> np.ndarray:
    def within(limit: float, *shape: int) -> np.ndarray:
        return limit * rng.uniform(-1, 1, (count, *shape))

    strength = rng.uniform(-0.3, 1.5, (count, 1)).clip(0, 1)
    position = geometry.camera.position + strength * within(look.camera_shift, 3)
    aim = geometry.camera.aim + strength * within(look.camera_shift, 3) * (1, 1, 0)
    matrix = camera.intrinsics(geometry.camera.field_of_view * (1 + strength[:, 0] * within(look.camera_zoom)))
    rotation = camera.look_at(position, aim, np.radians(strength[:, 0] * within(look.camera_roll)))
    seen = camera.compose(matrix, rotation, position)
    moved = position + strength * within(look.parallax, 3) * (rng.random((count, 1)) < 0.5)
    real = camera.compose(matrix, camera.look_at(moved, aim), moved)
    return camera.aligning_homography(real, seen, geometry.cube / 2) @ real
