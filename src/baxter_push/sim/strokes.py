"""Painting marks, grids, and whatever is held over the table."""

from __future__ import annotations

import math

import numpy as np

from baxter_push.compiled import f32, kernel
from baxter_push.sim.props import Layer
from baxter_push.sim.raster import PLANE, fill_capsule, fill_polygon, index
from baxter_push.sim.solids import BLACK, cast, disc, project, put_corner, scaled
from baxter_push.sim.vectors import cross, f64
from baxter_push.task.geometry import PICTURE_SIZE
from baxter_push.task.scene import Record

_TINY = 1e-9
_PIXEL_STEP = 0.01  # Metres, over which a pixel's size on the table is measured.


@kernel
def paint_strokes(canvas: np.ndarray, appearance: Record, strokes: np.ndarray, layer: int, corners: np.ndarray) -> None:
    """Paint the strokes of one layer.

    Args:
        canvas: From ``new_canvas``.
        appearance: Gives the camera.
        strokes: An array of STROKE.
        layer: A Layer.
        corners: Working space, shape (MAX_CORNERS, 2).
    """
    for stroke in strokes:
        if stroke.layer == layer:
            _paint(canvas, appearance, stroke, False, corners)


@kernel
def paint_stroke_shadows(canvas: np.ndarray, appearance: Record, strokes: np.ndarray, corners: np.ndarray) -> None:
    """Paint the shadows that strokes cast on the table.

    Args:
        canvas: From ``new_canvas``.
        appearance: Gives the camera and the light.
        strokes: An array of STROKE.
        corners: Working space, shape (MAX_CORNERS, 2).
    """
    for stroke in strokes:
        if stroke.layer != Layer.UNUSED:
            _paint(canvas, appearance, stroke, True, corners)


@kernel
def _paint(canvas: np.ndarray, appearance: Record, stroke: Record, shadow: bool, corners: np.ndarray) -> None:
    colour = BLACK if shadow else scaled(stroke.colour, 1.0)
    opacity = f64(appearance.shadow if shadow else stroke.opacity)
    softness = f64(appearance.shadow_softness if shadow else appearance.edge_softness + stroke.softness)
    start = scaled(stroke.start, 1.0)
    end = scaled(stroke.end, 1.0)
    if not stroke.flat:
        one = disc(appearance, start, stroke.radius, shadow)
        other = disc(appearance, end, stroke.radius, shadow)
        if min(one[2], other[2]) > 0:
            fill_capsule(canvas, one, other, colour, opacity, softness, f64(stroke.rim))
        return
    dx = end[0] - start[0]
    dy = end[1] - start[1]
    across = stroke.radius / (math.hypot(dx, dy) + _TINY)
    for i, (point, side) in enumerate(((start, across), (start, -across), (end, -across), (end, across))):
        x = point[0] - side * dy
        y = point[1] + side * dx
        z = point[2]
        if shadow:
            x, y = cast(appearance, x, y, z)
            z = 0.0
        put_corner(corners, i, appearance, x, y, z)
    fill_polygon(canvas, corners, 4, colour, opacity, softness)


@kernel
def paint_grid(canvas: np.ndarray, appearance: Record) -> None:
    """Rule the table, if the appearance has a grid.

    Args:
        canvas: From ``new_canvas``.
        appearance: Gives the camera and the grid.
    """
    grid = appearance.grid
    if grid.width == 0:
        return
    p = appearance.projection
    # The adjugate of the table plane's homography is its inverse, but for a scale that does not matter.
    first = (p[0, 0], p[1, 0], p[2, 0])
    second = (p[0, 1], p[1, 1], p[2, 1])
    origin = (p[0, 3], p[1, 3], p[2, 3])
    to_x = cross(second, origin)
    to_y = cross(origin, first)
    to_w = cross(first, second)
    cos = f32(math.cos(grid.yaw) / grid.spacing)
    sin = f32(math.sin(grid.yaw) / grid.spacing)
    shift = f32(grid.shift / grid.spacing)

    column, row, _ = project(appearance, 0.0, 0.0, 0.0)
    next_column, next_row, _ = project(appearance, _PIXEL_STEP, 0.0, 0.0)
    pixel = _PIXEL_STEP / math.hypot(next_column - column, next_row - row)
    soft = max(appearance.edge_softness, 0.05) * pixel
    sharpness = f32(grid.spacing / soft)
    at_middle = f32(0.5 + grid.width / 2 / soft)
    most = f32(min(1.0, grid.width / soft))
    for i in range(index(PLANE)):
        u = f32(np.int32(i % index(PICTURE_SIZE)))
        v = f32(np.int32(i // index(PICTURE_SIZE)))
        scale = f32(1) / (to_w[0] * u + to_w[1] * v + to_w[2])
        x = (to_x[0] * u + to_x[1] * v + to_x[2]) * scale
        y = (to_y[0] * u + to_y[1] * v + to_y[2]) * scale
        a = cos * x + sin * y + shift
        b = cos * y - sin * x + shift
        to_line = min(abs(a - np.rint(a)), abs(b - np.rint(b)))
        cover = min(max(at_middle - sharpness * to_line, f32(0)), most)
        for channel in range(3):
            at = i + index(channel * PLANE)
            canvas[at] += cover * (grid.colour[channel] - canvas[at])
