"""How a picture looks, apart from the scene in it: the camera, light, colours, arm, clutter and sensor."""

from __future__ import annotations

import numpy as np

from baxter_push.sim.marks import mark
from baxter_push.sim.props import COSTUME, GRID, MARKS, OVERHEAD, RGB, STROKE
from baxter_push.sim.settings import Randomisation
from baxter_push.sim.strangers import dress
from baxter_push.sim.textures import GRAIN_SIZE
from baxter_push.sim.variation import draw_projections, vary
from baxter_push.task import camera
from baxter_push.task.geometry import PICTURE_SIZE, Geometry
from baxter_push.task.palette import ARM_BLACK, ARM_RED, BUILTIN_FLOOR, PALETTE
from baxter_push.task.palette_settings import PaletteSettings
from baxter_push.task.scene import BODY, MAX_DISTRACTORS, MAX_OBSTACLES

ARM_LINKS = 5
WRIST_LINK = 2  # The last one that stands straight above the hand.
CLUTTER = 4  # The most boxes beside the work-surface.
# A capsule. It starts where the last one ended, the first at the hand; `end` is measured from the hand.
LINK = np.dtype([("end", "f4", (3,)), ("radius", "f4"), ("colour", *RGB)])
# A window of a texture, and the colour by which its lightest part differs from its darkest.
PATTERN = np.dtype([("index", "i4"), ("row", "i4"), ("column", "i4"), ("colour", *RGB)])
APPEARANCE = np.dtype(
    [
        ("projection", "f4", (3, 4)),
        ("camera_position", "f4", (3,)),
        ("light", "f4", (3,)),  # A unit vector towards it.
        ("ambient", "f4"),  # The share of the light that comes from all round.
        ("shadow", "f4"),  # Its opacity.
        ("shadow_softness", "f4"),  # Pixels.
        ("one_lamp", "i4"),  # If set, shadows are no darker where they overlap. That takes longer to draw.
        ("edge_softness", "f4"),  # Pixels: 1 is anti-aliased, 0 is not.
        ("table_colour", *RGB),
        ("patterns", PATTERN, (2,)),
        ("table_x", "f4", (2,)),  # The table's edges.
        ("table_y", "f4", (2,)),
        ("floor_colour", *RGB),
        ("target_colour", *RGB),
        ("tool_colour", *RGB),
        # What each BodyColour looks like. Red and yellow bodies each have a shade of their own.
        ("object_colour", *RGB),
        ("obstacle_colours", "f4", (MAX_OBSTACLES, 3)),
        ("distractor_colours", "f4", (MAX_DISTRACTORS, 3)),
        ("purple_colour", *RGB),
        ("orange_colour", *RGB),
        ("arm", LINK, (ARM_LINKS,)),
        ("clutter_count", "i4"),
        ("clutter", BODY, (CLUTTER,)),
        ("clutter_colours", "f4", (CLUTTER, 3)),
        ("grid", GRID),
        ("marks", STROKE, (MARKS,)),
        ("costumes", COSTUME, (MAX_OBSTACLES,)),  # For the scene's obstacles, in their order.
        ("overhead", STROKE, (OVERHEAD,)),
        ("gain", *RGB),
        ("gain_slope", "f4", (2,)),  # How much more gain the right and bottom edges have than the middle.
        ("haze", "f4"),  # Added to every pixel, as a share of white.
        ("blur", "f4"),  # The weight of each neighbouring pixel.
        ("noise", "f4"),  # One sigma, as a share of white.
        ("grain_offset", "i4"),  # Where in the sensor's grain this picture's noise starts.
    ]
)

# Baxter's cuff, wrist, wrist joint, forearm and elbow, roughly, with the hand pointing down. Each is a LINK.
_ARM = [
    ((0, 0, 0.06), 0.038, ARM_BLACK),
    ((0, 0, 0.13), 0.05, ARM_BLACK),
    ((0, 0, 0.23), 0.06, ARM_BLACK),
    ((-0.125, 0.083, 0.455), 0.055, ARM_RED),
    ((-0.175, 0.117, 0.54), 0.06, ARM_RED),
]
_COLOUR_FIELDS = {
    "object": "object_colour",
    "target": "target_colour",
    "obstacle": "obstacle_colours",
    "distractor": "distractor_colours",
}
TOWARDS_LIGHT = (0.3, 0.4, 1.0)
_AMBIENT = 0.55
_SHADOW = 0.2
_SHADOW_SOFTNESS = 1.5
_TABLE_PAST_SURFACE_X = (-0.35, 0.35)  # Metres.
_TABLE_PAST_SURFACE_Y = (-0.3, 0.2)


def plain_appearance(geometry: Geometry, palette: PaletteSettings | None = None) -> np.ndarray:
    """A grey table, evenly lit.

    Args:
        geometry: Gives the camera and the work-surface.
        palette: The colours of the things on it. By default, the usual ones.

    Returns:
        An array of APPEARANCE, shape (1,).
    """
    plain = np.zeros(1, APPEARANCE)
    set_projection(plain, camera.projection_of(geometry.camera))
    plain["light"] = np.divide(TOWARDS_LIGHT, np.linalg.norm(TOWARDS_LIGHT))
    plain["ambient"] = _AMBIENT
    plain["shadow"] = _SHADOW
    plain["shadow_softness"] = _SHADOW_SOFTNESS
    plain["edge_softness"] = 1.0
    plain["table_colour"] = PALETTE.table
    plain["table_x"] = np.add(geometry.surface_x, _TABLE_PAST_SURFACE_X)
    plain["table_y"] = np.add(geometry.surface_y, _TABLE_PAST_SURFACE_Y)
    plain["floor_colour"] = BUILTIN_FLOOR
    plain["target_colour"] = PALETTE.target
    plain["tool_colour"] = PALETTE.tool
    plain["object_colour"] = PALETTE.object
    plain["obstacle_colours"] = PALETTE.obstacle
    plain["distractor_colours"] = PALETTE.distractor
    plain["purple_colour"] = PALETTE.purple_object
    plain["orange_colour"] = PALETTE.orange_object
    plain["arm"] = _ARM
    plain["gain"] = 1.0
    if palette is not None:
        _recolour(plain, palette)
    return plain


def set_projection(appearances: np.ndarray, projection: np.ndarray) -> None:
    """Look through another camera.

    Args:
        appearances: Shape (n,), changed in place.
        projection: Shape (n, 3, 4), or (3, 4) for all.
    """
    appearances["projection"] = projection
    appearances["camera_position"] = camera.position_of(projection)


def draw_appearances(
    count: int,
    geometry: Geometry,
    look: Randomisation,
    rng: np.random.Generator,
    palette: PaletteSettings | None = None,
) -> np.ndarray:
    """Draw appearances. Each lies a random way from the plain one towards a wild one.

    Args:
        count: How many.
        geometry: Gives the camera and the work-surface.
        look: How much they vary.
        rng: The source of every random number.
        palette: The colours of the things on the table. By default, the usual ones.

    Returns:
        An array of APPEARANCE, shape (count,).
    """
    drawn = np.repeat(plain_appearance(geometry), count)
    if look.variety:
        vary(drawn, geometry, look.variety, rng)
        refresh_grain(drawn, rng)
    if look.camera_shift or look.camera_roll or look.camera_zoom or look.parallax:
        set_projection(drawn, draw_projections(count, geometry, look, rng))
    if palette is not None:
        _recolour(drawn, palette)
    if look.marks:
        is_marked = rng.random(count) < look.marks
        marked = drawn[is_marked]
        mark(marked, geometry, rng)
        drawn[is_marked] = marked
    if look.strangers:
        dress(drawn, rng.random((count, MAX_OBSTACLES)) < look.strangers, rng)
    return drawn


def _recolour(appearances: np.ndarray, palette: PaletteSettings) -> None:
    """Put the user's colours in place of the usual ones, each as much brighter or darker as that had been drawn."""
    changed = palette.by_role
    if palette.obstacles != (PALETTE.obstacle,):
        changed = {**changed, "obstacle": np.resize(palette.obstacles, (MAX_OBSTACLES, 3))}  # type: ignore[dict-item]
    for role, colour in changed.items():
        drawn = appearances[_COLOUR_FIELDS[role]]
        brightness = drawn.max(axis=-1, keepdims=True) / max(getattr(PALETTE, role))
        drawn[:] = brightness * colour


def refresh_grain(appearances: np.ndarray, rng: np.random.Generator) -> None:
    """Give the next picture its own sensor noise.

    Args:
        appearances: Shape (n,), changed in place.
        rng: Draws the noise.
    """
    appearances["grain_offset"] = rng.integers(GRAIN_SIZE - 3 * PICTURE_SIZE**2, size=len(appearances))
