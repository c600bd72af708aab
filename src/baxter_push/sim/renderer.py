"""Pictures of scenes: the table, marks, shadows, solids from far to near, the arm, then the sensor's faults."""

from __future__ import annotations

import math
import os
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

import numpy as np

from baxter_push.compiled import f32, inline_kernel, kernel
from baxter_push.sim.appearance import CLUTTER
from baxter_push.sim.backdrop import paint_mark, paint_table
from baxter_push.sim.costumes import new_rings, paint_costume, paint_costume_shadow
from baxter_push.sim.props import SHAPE, Layer
from baxter_push.sim.raster import MAX_CORNERS, PLANE, new_canvas
from baxter_push.sim.sensor import blur, expose
from baxter_push.sim.solids import paint_arm, paint_shadow, paint_solid
from baxter_push.sim.strangers import shape_bank
from baxter_push.sim.strokes import paint_stroke_shadows, paint_strokes
from baxter_push.sim.textures import sensor_grain, texture_bank
from baxter_push.task.geometry import PICTURE_SIZE, Geometry
from baxter_push.task.palette import BodyColour
from baxter_push.task.scene import BODY, EMPTY, MAX_BODIES, Record, Role, bodies_of
from baxter_push.task.shapes import out_of_frame, place_fork

_MOST_THREADS = 8
_PICTURES_PER_THREAD = 16  # At least. Fewer are not worth waking one for.
_UNDRESSED = -1  # In place of a costume's index.
_NO_SHAPES = np.zeros(0, SHAPE)
_FAINTEST_SHADOW = 0.02  # The opacity below which shadows are left out.


class Renderer:
    """Draws batches of scenes. Large batches are split over threads, and one renderer serves one caller at a time.

    Args:
        geometry: Gives the sizes of the tool and the target.
        textured: If false, patterns are not built, and appearances must have none.
    """

    def __init__(self, geometry: Geometry, textured: bool = True) -> None:
        self._textured = textured
        parts = bodies_of(*geometry.tool_parts.values())
        textures = texture_bank().ravel() if textured else np.zeros(0, np.float32)
        self._fixed = (parts, geometry.hand_offset, geometry.target, textures, sensor_grain())
        threads = min(_MOST_THREADS, len(os.sched_getaffinity(0)))
        self._canvases = [new_canvas() for _ in range(threads)]

    def render(self, scenes: np.ndarray, appearances: np.ndarray) -> np.ndarray:
        """Draw each scene.

        Args:
            scenes: Shape (n,).
            appearances: Shape (n,), or (1,) for all.

        Returns:
            RGB pictures, uint8, shape (n, 128, 128, 3).
        """
        if len(appearances) not in (1, len(scenes)):
            raise ValueError(f"expected 1 or {len(scenes)} appearances, got {len(appearances)}")
        if not self._textured and appearances["patterns"]["colour"].any():
            raise ValueError("these appearances have patterns, but the renderer has no textures")
        pictures = np.empty((len(scenes), PICTURE_SIZE, PICTURE_SIZE, 3), np.uint8)
        threads = max(1, min(len(self._canvases), len(scenes) // _PICTURES_PER_THREAD))
        fixed = (*self._fixed, shapes_for(appearances))
        jobs = [(scenes, appearances, i, threads, pictures, self._canvases[i], *fixed) for i in range(threads)]
        others = [_pool(os.getpid()).submit(_render_share, *job) for job in jobs[1:]]
        _render_share(*jobs[0])
        for other in others:
            other.result()
        return pictures


def shapes_for(appearances: np.ndarray) -> np.ndarray:
    """The bank of shapes, which is built only if one of ``appearances`` has a stranger."""
    return shape_bank() if appearances["costumes"]["worn"].any() else _NO_SHAPES


@lru_cache(maxsize=None)
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since a forked worker inherits none of its parent's threads."""
    return ThreadPoolExecutor(_MOST_THREADS)


@kernel
def _render_share(
    scenes: np.ndarray,
    appearances: np.ndarray,
    first: int,
    stride: int,
    pictures: np.ndarray,
    canvas: np.ndarray,
    parts: np.ndarray,
    hand_offset: np.ndarray,
    mark_side: float,
    textures: np.ndarray,
    grain: np.ndarray,
    shapes: np.ndarray,
) -> None:
    """One thread's work: every ``stride``-th picture, from the ``first``."""
    ring = np.empty((MAX_CORNERS, 2))
    corners = np.empty((MAX_CORNERS, 2))
    solids = np.empty(len(parts) + MAX_BODIES + CLUTTER, BODY)
    colours = np.empty((len(solids), 3), f32)
    costumes = np.empty(len(solids), np.int64)
    rings = new_rings()
    darkest = np.empty(3 * PLANE, f32)
    for i in range(first, len(scenes), stride):
        scene = scenes[i]
        appearance = appearances[i % len(appearances)]
        hand_x, hand_y, hand_z = hand_position(scene.tool, hand_offset)
        count = _gather(scene, appearance, parts, solids, colours)
        _assign_costumes(scene, appearance, costumes, len(parts))

        paint_table(canvas, appearance, textures)
        paint_strokes(canvas, appearance, appearance.marks, Layer.UNDER_THINGS.value, corners)
        for goal in scene.goals:
            if goal.marked:
                paint_mark(canvas, appearance, goal, mark_side, corners)
        if appearance.shadow > _FAINTEST_SHADOW:
            _begin_shadows(canvas, appearance, darkest)
            paint_arm(canvas, appearance, hand_x, hand_y, hand_z, True)
            for j in range(count):
                if costumes[j] == _UNDRESSED:
                    paint_shadow(canvas, appearance, solids[j], ring, corners)
                else:
                    costume = appearance.costumes[costumes[j]]
                    paint_costume_shadow(canvas, appearance, solids[j], costume, shapes[costume.model], rings, corners)
            _end_shadows(canvas, appearance, darkest)
        for j in _far_to_near(solids[:count], appearance):
            if costumes[j] == _UNDRESSED:
                paint_solid(canvas, appearance, solids[j], colours[j], ring, corners)
            else:
                costume = appearance.costumes[costumes[j]]
                paint_costume(canvas, appearance, solids[j], costume, shapes[costume.model], rings, corners)
        paint_strokes(canvas, appearance, appearance.marks, Layer.OVER_THINGS.value, corners)
        if appearance.shadow > _FAINTEST_SHADOW:
            _begin_shadows(canvas, appearance, darkest)
            paint_stroke_shadows(canvas, appearance, appearance.overhead, corners)
            _end_shadows(canvas, appearance, darkest)
        paint_strokes(canvas, appearance, appearance.overhead, Layer.OVER_THINGS.value, corners)
        paint_arm(canvas, appearance, hand_x, hand_y, hand_z, False)
        paint_strokes(canvas, appearance, appearance.overhead, Layer.OVER_ARM.value, corners)

        if appearance.blur > 0:
            blur(canvas, f32(appearance.blur))
        expose(canvas, appearance, grain, pictures[i].reshape(-1).view(np.uint32))


@kernel
def _begin_shadows(canvas: np.ndarray, appearance: Record, darkest: np.ndarray) -> None:
    """With one lamp, note how dark each pixel would be in one shadow."""
    if appearance.one_lamp:
        lit = f32(1) - appearance.shadow
        for i in range(len(darkest)):
            darkest[i] = lit * canvas[i]


@kernel
def _end_shadows(canvas: np.ndarray, appearance: Record, darkest: np.ndarray) -> None:
    """Lighten again what several shadows have made darker than that."""
    if appearance.one_lamp:
        for i in range(len(darkest)):
            canvas[i] = max(canvas[i], darkest[i])


@inline_kernel
def hand_position(tool: Record, offset: np.ndarray) -> tuple[float, float, float]:
    """Where the robot's hand is, for a scene's ``tool`` and the geometry's hand ``offset``."""
    dx, dy = out_of_frame(offset[0], offset[1], math.cos(tool.heading), math.sin(tool.heading))
    return tool.x + dx, tool.y + dy, offset[2]


@kernel
def _gather(scene: Record, appearance: Record, parts: np.ndarray, solids: np.ndarray, colours: np.ndarray) -> int:
    """List the fork's parts, the bodies and the clutter, with their colours; return how many there are."""
    place_fork(parts, scene.tool, solids)
    count = len(parts)
    for i in range(count):
        _copy_colour(appearance.tool_colour, colours[i])
    for slot in range(MAX_BODIES):
        if scene.bodies[slot].role != EMPTY:
            solids[count] = scene.bodies[slot].solid
            _copy_colour(_body_colour(scene, slot, appearance), colours[count])
            count += 1
    for i in range(appearance.clutter_count):
        solids[count] = appearance.clutter[i]
        _copy_colour(appearance.clutter_colours[i], colours[count])
        count += 1
    return count


@kernel
def _assign_costumes(scene: Record, appearance: Record, costumes: np.ndarray, first_body: int) -> None:
    """For each solid that ``_gather`` lists, write which of the appearance's costumes it wears."""
    costumes[:] = _UNDRESSED
    obstacle = 0
    for slot in range(MAX_BODIES):
        if scene.bodies[slot].role == Role.OBSTACLE:
            if appearance.costumes[obstacle].worn:
                costumes[first_body + slot] = obstacle
            obstacle += 1


@kernel
def _copy_colour(source: np.ndarray, destination: np.ndarray) -> None:
    for channel in range(3):
        destination[channel] = source[channel]


@kernel
def _body_colour(scene: Record, slot: int, appearance: Record) -> np.ndarray:
    """What a body's BodyColour looks like. Red and yellow bodies take their shades in turn."""
    colour = scene.bodies[slot].colour
    turn = 0
    for earlier in range(slot):
        if scene.bodies[earlier].colour == colour:
            turn += 1
    if colour == BodyColour.RED:
        return appearance.obstacle_colours[turn % len(appearance.obstacle_colours)]
    if colour == BodyColour.YELLOW:
        return appearance.distractor_colours[turn % len(appearance.distractor_colours)]
    if colour == BodyColour.PURPLE:
        return appearance.purple_colour[:]
    if colour == BodyColour.ORANGE:
        return appearance.orange_colour[:]
    return appearance.object_colour[:]


@kernel
def _far_to_near(solids: np.ndarray, appearance: Record) -> np.ndarray:
    """The order in which to paint, so that near solids cover far ones."""
    nearness = np.empty(len(solids))
    for i in range(len(solids)):
        dx = solids[i].x - appearance.camera_position[0]
        dy = solids[i].y - appearance.camera_position[1]
        nearness[i] = -(dx**2 + dy**2)
    return np.argsort(nearness)
