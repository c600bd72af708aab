"""Exact masks of a picture: where things stand, and what is in the way of seeing them."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from baxter_push.compiled import kernel
from baxter_push.sim.costumes import footprint_of
from baxter_push.sim.props import Layer
from baxter_push.sim.raster import MAX_CORNERS, PLANE, fill_polygon, new_canvas
from baxter_push.sim.renderer import Renderer, hand_position, shapes_for
from baxter_push.sim.solids import footprint, paint_arm, paint_solid, put_corner
from baxter_push.sim.strokes import paint_strokes
from baxter_push.sim.vectors import i64
from baxter_push.task.geometry import PICTURE_SIZE, Geometry
from baxter_push.task.scene import Record, bodies_of, distractors_in, obstacles_in
from baxter_push.task.shapes import place_fork

FEWEST_PIXELS = 12  # Of the fork, the cube or the target, for it to count as shown.
EDGE_WIDTH = 2.0  # Pixels over which a footprint falls from 1 to 0, so that its edge can be placed between two.
_RED = (1.0, 0.0, 0.0)
_GREEN = (0.0, 1.0, 0.0)
_BLUE = (0.0, 0.0, 1.0)
_YELLOW = (1.0, 1.0, 0.0)
_WHITE_LEVEL = 255


class Masks(NamedTuple):
    """Each is from 0 to 1, float32, shape (n, 128, 128). Footprints are drawn at the height of a cube's centre."""

    standing: np.ndarray  # The footprints of the obstacles and the distractors.
    pushable: np.ndarray  # Those of the distractors.
    hidden: np.ndarray  # The arm, the fork's stem, and whatever is overhead.
    overhead: np.ndarray


class MaskPainter:
    """Paints the masks that go with the renderer's pictures.

    Args:
        geometry: The task's.
    """

    def __init__(self, geometry: Geometry) -> None:
        self._fixed = (bodies_of(geometry.tool_parts["stem"]), geometry.hand_offset, geometry.cube / 2, new_canvas())
        self._renderer = Renderer(geometry, textured=False)

    def masks(self, scenes: np.ndarray, appearances: np.ndarray) -> Masks:
        """The masks of ``scenes`` under their ``appearances``, both of shape (n,)."""
        flat = _flat(appearances)
        flat["arm"]["colour"] = _RED
        flat["overhead"]["colour"] = _YELLOW
        painted = np.empty((len(Masks._fields), len(scenes), PICTURE_SIZE, PICTURE_SIZE), np.float32)
        _paint_masks(scenes, flat, shapes_for(appearances), painted, *self._fixed)
        return Masks(*painted)

    def areas(self, scenes: np.ndarray, appearances: np.ndarray) -> np.ndarray:
        """How many pixels show the tool, the cube and the target, shape (n, 3). The arguments are as for ``masks``."""
        flat = _flat(appearances)
        flat["tool_colour"] = _RED
        flat["object_colour"] = _GREEN
        flat["target_colour"] = _BLUE
        sums = [cv2.sumElems(picture)[:3] for picture in self._renderer.render(scenes, flat)]
        return np.array(sums) / _WHITE_LEVEL


def _flat(appearances: np.ndarray) -> np.ndarray:
    """The same cameras and shapes, all black, with no shading and a perfect sensor."""
    flat = np.zeros(len(appearances), appearances.dtype)
    for field in ("projection", "camera_position", "light", "table_x", "table_y", "arm", "costumes", "overhead"):
        flat[field] = appearances[field]
    flat["arm"]["colour"] = 0
    flat["costumes"]["colours"] = 0
    flat["costumes"]["gloss"] = 0
    flat["overhead"]["colour"] = 0
    flat["overhead"]["rim"] = 1
    for field in ("ambient", "edge_softness", "gain"):
        flat[field] = 1
    return flat


@kernel
def _paint_masks(
    scenes: np.ndarray,
    appearances: np.ndarray,
    shapes: np.ndarray,
    painted: np.ndarray,
    stem: np.ndarray,
    hand_offset: np.ndarray,
    height: float,
    canvas: np.ndarray,
) -> None:
    """Each pass leaves two masks, in the canvas's red and green."""
    ring = np.empty((MAX_CORNERS, 2))
    corners = np.empty((MAX_CORNERS, 2))
    placed = stem.copy()
    for i in range(len(scenes)):
        scene = scenes[i]
        appearance = appearances[i]
        canvas[: 2 * PLANE] = 0
        for number, body in enumerate(obstacles_in(scene)):
            costume = appearance.costumes[number]
            if not costume.worn:
                _paint_footprint(canvas, appearance, ring, footprint(body, ring), height, _RED, corners)
                continue
            for part in shapes[costume.model].parts:
                footprint_of(part, body, shapes[costume.model], ring)
                _paint_footprint(canvas, appearance, ring, i64(part.sides), height, _RED, corners)
        for body in distractors_in(scene):
            _paint_footprint(canvas, appearance, ring, footprint(body, ring), height, _YELLOW, corners)
        _keep(canvas, painted[0, i], painted[1, i])

        canvas[: 2 * PLANE] = 0
        place_fork(stem, scene.tool, placed)
        paint_solid(canvas, appearance, placed[0], appearance.arm[0].colour[:], ring, corners)
        x, y, z = hand_position(scene.tool, hand_offset)
        paint_strokes(canvas, appearance, appearance.overhead, Layer.OVER_THINGS.value, corners)
        paint_arm(canvas, appearance, x, y, z, False)
        paint_strokes(canvas, appearance, appearance.overhead, Layer.OVER_ARM.value, corners)
        _keep(canvas, painted[2, i], painted[3, i])


@kernel
def _keep(canvas: np.ndarray, red: np.ndarray, green: np.ndarray) -> None:
    for row in range(PICTURE_SIZE):
        for column in range(PICTURE_SIZE):
            red[row, column] = canvas[row * PICTURE_SIZE + column]
            green[row, column] = canvas[PLANE + row * PICTURE_SIZE + column]


@kernel
def _paint_footprint(
    canvas: np.ndarray,
    appearance: Record,
    ring: np.ndarray,
    sides: int,
    height: float,
    colour: tuple[float, float, float],
    corners: np.ndarray,
) -> None:
    for corner in range(sides):
        put_corner(corners, corner, appearance, ring[corner, 0], ring[corner, 1], height)
    fill_polygon(canvas, corners, sides, colour, 1.0, EDGE_WIDTH)
