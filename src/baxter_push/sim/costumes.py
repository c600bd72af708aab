"""Painting an obstacle as the stranger that it is dressed as.

``rings`` and ``corners`` are working space, from ``new_rings`` and of shape (MAX_CORNERS, 2).
"""

from __future__ import annotations

import math

import numpy as np

from baxter_push.compiled import inline_kernel, kernel
from baxter_push.sim.props import PARTS, RINGS
from baxter_push.sim.raster import MAX_CORNERS, fill_polygon
from baxter_push.sim.solids import BLACK, SQUARE_CORNERS, cast, put_corner, scaled
from baxter_push.sim.strangers import ROUND
from baxter_push.sim.vectors import Vector, cross, difference, dot, f64, i64, unit
from baxter_push.task.palette import Rgb
from baxter_push.task.scene import Record
from baxter_push.task.shapes import out_of_frame

_TINY = 1e-12
_SHININESS = 12
_INSIDE_LIGHT = 0.85  # Of the ambient light, what reaches the inside of a hollow.
_HEIGHT_FIRST = 0.2  # Metres of distance that a part's whole height outweighs, in the order of painting.


@inline_kernel
def new_rings() -> np.ndarray:
    """Room for the (x, y, z) of each corner of each of a part's rings."""
    return np.empty((RINGS, ROUND, 3))


@kernel
def paint_costume(
    canvas: np.ndarray,
    appearance: Record,
    body: Record,
    costume: Record,
    shape: Record,
    rings: np.ndarray,
    corners: np.ndarray,
) -> None:
    """Paint a stranger, from its lowest and farthest part to its highest and nearest.

    Args:
        canvas: From ``new_canvas``.
        appearance: Gives the camera and the light.
        body: The obstacle, a BODY.
        costume: A COSTUME.
        shape: Its SHAPE.
        rings: Working space.
        corners: Working space.
    """
    order = np.empty(PARTS)
    for number in range(PARTS):
        part = shape.parts[number]
        x, y = _on_table(body, shape, part.centre[0], part.centre[1])
        distance = math.hypot(x - appearance.camera_position[0], y - appearance.camera_position[1])
        stands_on_another = part.heights[0] > 0 and part.heights[RINGS - 1] == 1
        order[number] = (_HEIGHT_FIRST if stands_on_another else 0.0) - distance
    for number in np.argsort(order):
        part = shape.parts[number]
        if part.sides:
            _fill_rings(body, costume, shape, part, rings)
            for band in range(RINGS - 1):
                _paint_band(canvas, appearance, costume, part, rings, band, corners)
            _paint_top(canvas, appearance, costume, part, rings, corners)


@kernel
def paint_costume_shadow(
    canvas: np.ndarray,
    appearance: Record,
    body: Record,
    costume: Record,
    shape: Record,
    rings: np.ndarray,
    corners: np.ndarray,
) -> None:
    """Paint a stranger's shadow. The arguments are those of ``paint_costume``."""
    points = np.empty((RINGS * ROUND, 2))
    for part in shape.parts:
        if not part.sides:
            continue
        _fill_rings(body, costume, shape, part, rings)
        count = 0
        for ring in range(RINGS):
            for i in range(part.sides):
                x, y = cast(appearance, rings[ring, i, 0], rings[ring, i, 1], rings[ring, i, 2])
                put_corner(points, count, appearance, x, y, 0.0)
                count += 1
        count = _hull(points, count, corners)
        fill_polygon(canvas, corners, count, BLACK, appearance.shadow, appearance.shadow_softness)


@kernel
def footprint_of(part: Record, body: Record, shape: Record, ring: np.ndarray) -> None:
    """Find the outline of a part as seen from straight above.

    Args:
        part: One of the parts of ``shape``.
        body: The obstacle, a BODY.
        shape: A SHAPE.
        ring: Its first ``part.sides`` rows get the corners' x and y.
    """
    _fill_ring(body, shape, part, part.radii[:, 0].max(), part.radii[:, 1].max(), ring)


@inline_kernel
def _on_table(body: Record, shape: Record, x: float, y: float) -> tuple[float, float]:
    fit = 1 / shape.reach if body.round else 1.0
    dx, dy = out_of_frame(fit * x * body.half_x, fit * y * body.half_y, math.cos(body.yaw), math.sin(body.yaw))
    return body.x + dx, body.y + dy


@kernel
def _fill_ring(body: Record, shape: Record, part: Record, radius_x: float, radius_y: float, ring: np.ndarray) -> None:
    for i in range(part.sides):
        if part.sides == len(SQUARE_CORNERS):
            x, y = SQUARE_CORNERS[i]
        else:
            x = math.cos(2 * math.pi * i / part.sides)
            y = math.sin(2 * math.pi * i / part.sides)
        ring[i, 0], ring[i, 1] = _on_table(body, shape, part.centre[0] + radius_x * x, part.centre[1] + radius_y * y)


@kernel
def _fill_rings(body: Record, costume: Record, shape: Record, part: Record, rings: np.ndarray) -> None:
    for ring in range(RINGS):
        _fill_ring(body, shape, part, part.radii[ring, 0], part.radii[ring, 1], rings[ring])
        for i in range(part.sides):
            rings[ring, i, 2] = costume.height * part.heights[ring]


@kernel
def _paint_band(
    canvas: np.ndarray,
    appearance: Record,
    costume: Record,
    part: Record,
    rings: np.ndarray,
    band: int,
    corners: np.ndarray,
) -> None:
    """Its whole outline goes first, so that the table never shows through a seam between facets."""
    sides = i64(part.sides)
    colour = costume.colours[part.colours[band]]
    lower = rings[band]
    upper = rings[band + 1]
    points = np.empty((2 * ROUND, 2))
    for i in range(2 * sides):
        ring = band + i // sides
        put_corner(points, i, appearance, rings[ring, i % sides, 0], rings[ring, i % sides, 1], rings[ring, 0, 2])
    view = unit(difference(appearance.camera_position, lower[0]))
    base = _lit(appearance, colour, 0.0, (view[0], view[1], 0.0), view)
    fill_polygon(canvas, corners, _hull(points, 2 * sides, corners), base, 1.0, appearance.edge_softness)
    for i in range(sides):
        following = (i + 1) % sides
        normal = cross(difference(upper[following], lower[i]), difference(upper[i], lower[following]))
        if dot(normal, view) <= 0:
            continue
        for axis in range(2):
            corners[0, axis] = points[i, axis]
            corners[1, axis] = points[following, axis]
            corners[2, axis] = points[sides + following, axis]
            corners[3, axis] = points[sides + i, axis]
        shaded = _lit(appearance, colour, f64(costume.gloss), normal, view)
        fill_polygon(canvas, corners, 4, shaded, 1.0, appearance.edge_softness)


@kernel
def _paint_top(
    canvas: np.ndarray, appearance: Record, costume: Record, part: Record, rings: np.ndarray, corners: np.ndarray
) -> None:
    sides = i64(part.sides)
    top = rings[RINGS - 1]
    colour = costume.colours[part.colours[RINGS - 1]]
    for i in range(sides):
        put_corner(corners, i, appearance, top[i, 0], top[i, 1], top[i, 2])
    fill_polygon(canvas, corners, sides, scaled(colour, 1.0), 1.0, appearance.edge_softness)
    if not part.inset:
        return
    for axis in range(2):
        middle = 0.0
        for i in range(sides):
            middle += corners[i, axis] / sides
        for i in range(sides):
            corners[i, axis] = middle + part.inset * (corners[i, axis] - middle)
    inset = scaled(colour, _INSIDE_LIGHT * appearance.ambient)
    if part.inset_colour >= 0:
        inset = scaled(costume.colours[part.inset_colour], 1.0)
    fill_polygon(canvas, corners, sides, inset, 1.0, appearance.edge_softness)


@kernel
def _lit(appearance: Record, colour: np.ndarray, gloss: float, normal: Vector, view: Vector) -> Rgb:
    """Lambert's shading, scaled so that level faces have their own colour, and Blinn's highlight."""
    light = scaled(appearance.light, 1.0)
    normal = unit(normal)
    facing = max(0.0, dot(normal, light))
    red, green, blue = scaled(colour, appearance.ambient + (1 - appearance.ambient) * facing / light[2])
    halfway = (dot(normal, light) + dot(normal, view)) / math.sqrt(2 + 2 * dot(light, view))
    highlight = gloss * max(0.0, halfway) ** _SHININESS
    return red + highlight, green + highlight, blue + highlight


@kernel
def _hull(points: np.ndarray, used: int, corners: np.ndarray) -> int:
    """Write the convex hull of the first ``used`` points into ``corners``, and return how many it has."""
    first = 0
    for other in range(used):
        if points[other, 0] < points[first, 0]:
            first = other
    current = first
    count = 0
    while count < MAX_CORNERS:
        corners[count, 0] = points[current, 0]
        corners[count, 1] = points[current, 1]
        count += 1
        best = current
        for other in range(used):
            best_x = points[best, 0] - points[current, 0]
            best_y = points[best, 1] - points[current, 1]
            x = points[other, 0] - points[current, 0]
            y = points[other, 1] - points[current, 1]
            turn = best_x * y - best_y * x
            is_farther = x * x + y * y > best_x * best_x + best_y * best_y
            if turn < -_TINY or (turn <= _TINY and is_farther):
                best = other
        current = best
        if points[current, 0] == points[first, 0] and points[current, 1] == points[first, 1]:
            break
    return count
