"""Painting upright solids, their shadows and the arm, in perspective.

``ring`` and ``corners`` are working space, shape (MAX_CORNERS, 2): for a footprint on the table, and for a polygon in
the picture.
"""

from __future__ import annotations

import math

import numpy as np

from baxter_push.compiled import inline_kernel, kernel
from baxter_push.sim.appearance import WRIST_LINK
from baxter_push.sim.raster import fill_capsule, fill_polygon
from baxter_push.task.palette import Rgb
from baxter_push.task.scene import Record
from baxter_push.task.shapes import out_of_frame

SQUARE_CORNERS = ((1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0))  # Anticlockwise.
_FACETS = 10  # Of a cylinder.
_FACET_RADIUS = 1.03  # Over the cylinder's, so that the two have the same area.
BLACK = (0.0, 0.0, 0.0)
_LEAST_DEPTH = 1e-3  # Metres. Anything nearer the lens, or behind it, is projected from here.
_NEAREST_LINK = 0.12  # Metres. A link of the arm that comes nearer the lens is left out.
_LIGHT_DISTANCE = 1e3  # Metres.
_ARM_SHADOW_SOFTNESS = 2  # Over that of the shadows of things on the table.


@inline_kernel
def project(appearance: Record, x: float, y: float, z: float) -> tuple[float, float, float]:
    """A point's pixel column and row, and its depth in metres.

    Args:
        appearance: Gives the camera.
        x: In the table frame.
        y: Likewise.
        z: Likewise.
    """
    p = appearance.projection
    depth = max(p[2, 0] * x + p[2, 1] * y + p[2, 2] * z + p[2, 3], _LEAST_DEPTH)
    column = (p[0, 0] * x + p[0, 1] * y + p[0, 2] * z + p[0, 3]) / depth
    row = (p[1, 0] * x + p[1, 1] * y + p[1, 2] * z + p[1, 3]) / depth
    return column, row, depth


@inline_kernel
def put_corner(corners: np.ndarray, i: int, appearance: Record, x: float, y: float, z: float) -> None:
    """Project a point into one of a polygon's corners.

    Args:
        corners: The polygon.
        i: Which corner.
        appearance: Gives the camera.
        x: In the table frame.
        y: Likewise.
        z: Likewise.
    """
    column, row, _ = project(appearance, x, y, z)
    corners[i, 0] = column
    corners[i, 1] = row


@inline_kernel
def scaled(colour: np.ndarray, factor: float) -> Rgb:
    """A colour in the form that the painting functions take.

    Args:
        colour: Shape (3,).
        factor: By which to brighten it.
    """
    return colour[0] * np.float64(factor), colour[1] * np.float64(factor), colour[2] * np.float64(factor)


@kernel
def paint_shadow(canvas: np.ndarray, appearance: Record, body: Record, ring: np.ndarray, corners: np.ndarray) -> None:
    """Paint the shadow that a body casts on the table.

    Args:
        canvas: From ``new_canvas``.
        appearance: Gives the camera and the light.
        body: A BODY.
        ring: Working space.
        corners: Working space.
    """
    sides = footprint(body, ring)
    count = _outline(appearance, body, ring, sides, True, corners)
    fill_polygon(canvas, corners, count, BLACK, appearance.shadow, appearance.shadow_softness)


@kernel
def paint_solid(
    canvas: np.ndarray, appearance: Record, body: Record, colour: np.ndarray, ring: np.ndarray, corners: np.ndarray
) -> None:
    """Paint a body. Its whole outline goes first, in the top's colour, so that the table never shows through a seam.

    Args:
        canvas: From ``new_canvas``.
        appearance: Gives the camera and the light.
        body: A BODY.
        colour: Of its top, shape (3,).
        ring: Working space.
        corners: Working space.
    """
    sides = footprint(body, ring)
    count = _outline(appearance, body, ring, sides, False, corners)
    fill_polygon(canvas, corners, count, scaled(colour, 1.0), 1.0, appearance.edge_softness)
    for side in range(sides):
        if not _faces(ring, side, appearance.camera_position[0], appearance.camera_position[1]):
            continue
        x0 = ring[side, 0]
        y0 = ring[side, 1]
        x1 = ring[side + 1, 0]
        y1 = ring[side + 1, 1]
        put_corner(corners, 0, appearance, x0, y0, body.bottom)
        put_corner(corners, 1, appearance, x1, y1, body.bottom)
        put_corner(corners, 2, appearance, x1, y1, body.top)
        put_corner(corners, 3, appearance, x0, y0, body.top)
        length = math.sqrt((x1 - x0) ** 2 + (y1 - y0) ** 2)
        shaded = _upright_face_colour(appearance, colour, (y1 - y0) / length, (x0 - x1) / length)
        fill_polygon(canvas, corners, 4, shaded, 1.0, appearance.edge_softness)


@kernel
def paint_arm(canvas: np.ndarray, appearance: Record, x: float, y: float, z: float, shadow: bool) -> None:
    """Paint the arm, from the bottom up. The fork turns at the wrist, so the arm does not turn with it.

    Args:
        canvas: From ``new_canvas``.
        appearance: Gives the camera, the light and the arm's links.
        x: Of the hand, in the table frame.
        y: Likewise.
        z: Likewise.
        shadow: Paint its shadow instead. Unless there is one lamp, that is just two soft capsules: wrist and forearm.
    """
    start = (x, y, z + 0.5 * appearance.arm[0].radius)
    is_rough = shadow and not appearance.one_lamp
    for number, link in enumerate(appearance.arm):
        if is_rough and number != WRIST_LINK and number != len(appearance.arm) - 1:
            continue
        end = (x + link.end[0], y + link.end[1], z + link.end[2])
        one = disc(appearance, start, link.radius, shadow)
        other = disc(appearance, end, link.radius, shadow)
        start = end
        if min(one[2], other[2]) <= 0:
            continue
        if shadow:
            softness = appearance.shadow_softness * (_ARM_SHADOW_SOFTNESS if is_rough else 1.0)
            fill_capsule(canvas, one, other, BLACK, appearance.shadow, softness, 1.0)
        else:
            colour = scaled(link.colour, 1.0)
            fill_capsule(canvas, one, other, colour, 1.0, appearance.edge_softness, appearance.ambient)


@inline_kernel
def _upright_face_colour(appearance: Record, colour: np.ndarray, nx: float, ny: float) -> Rgb:
    """Lambert's shading for the normal (nx, ny, 0), scaled so that level faces have their own colour."""
    light = appearance.light
    facing = max(0.0, nx * light[0] + ny * light[1])
    return scaled(colour, appearance.ambient + (1 - appearance.ambient) * facing / light[2])


@kernel
def footprint(body: Record, ring: np.ndarray) -> int:
    """Fill ``ring`` with the corners, anticlockwise, the first repeated at the end; return how many sides."""
    sides = _FACETS if body.round else len(SQUARE_CORNERS)
    cos = math.cos(body.yaw)
    sin = math.sin(body.yaw)
    for i in range(sides + 1):
        if body.round:
            x = _FACET_RADIUS * math.cos(2 * math.pi * i / sides)
            y = _FACET_RADIUS * math.sin(2 * math.pi * i / sides)
        else:
            x, y = SQUARE_CORNERS[i % len(SQUARE_CORNERS)]
        dx, dy = out_of_frame(x * body.half_x, y * body.half_y, cos, sin)
        ring[i, 0] = body.x + dx
        ring[i, 1] = body.y + dy
    return sides


@inline_kernel
def _faces(ring: np.ndarray, side: int, x: float, y: float) -> bool:
    """Whether a side looks towards the point (x, y)."""
    dx = ring[side + 1, 0] - ring[side, 0]
    dy = ring[side + 1, 1] - ring[side, 1]
    return dy * (x - ring[side, 0]) - dx * (y - ring[side, 1]) > 0


@kernel
def _outline(appearance: Record, body: Record, ring: np.ndarray, sides: int, shadow: bool, corners: np.ndarray) -> int:
    """The solid's outline from the camera or, cast on the table, from the light. Return the number of corners.

    Sides that face the viewer give their lower edge, and the others their upper edge.
    """
    if shadow:
        viewer_x = appearance.light[0] * _LIGHT_DISTANCE
        viewer_y = appearance.light[1] * _LIGHT_DISTANCE
    else:
        viewer_x = np.float64(appearance.camera_position[0])
        viewer_y = np.float64(appearance.camera_position[1])
    count = 0
    was_facing = _faces(ring, sides - 1, viewer_x, viewer_y)
    for side in range(sides):
        is_facing = _faces(ring, side, viewer_x, viewer_y)
        for turn in range(1 if is_facing == was_facing else 2):  # Where it changes, the outline goes up or down.
            on_lower_edge = is_facing if turn else was_facing
            z = body.bottom if on_lower_edge else body.top
            if shadow:
                x, y = cast(appearance, ring[side, 0], ring[side, 1], z)
                put_corner(corners, count, appearance, x, y, 0.0)
            else:
                put_corner(corners, count, appearance, ring[side, 0], ring[side, 1], np.float64(z))  # type: ignore[arg-type]
            count += 1
        was_facing = is_facing
    return count


@inline_kernel
def cast(appearance: Record, x: float, y: float, z: float) -> tuple[float, float]:
    """Where a point's shadow falls on the table."""
    light = appearance.light
    reach = np.float64(z / light[2])
    return x - reach * light[0], y - reach * light[1]


@kernel
def disc(
    appearance: Record, centre: tuple[float, float, float], radius: float, shadow: bool
) -> tuple[float, float, float]:
    """A ball's column, row and radius in pixels, or its shadow's. The radius is 0 too near the lens."""
    x, y, z = centre
    if shadow:
        x, y = cast(appearance, x, y, z)
        z = 0.0
    column, row, depth = project(appearance, x, y, z)
    if depth <= _NEAREST_LINK:
        return column, row, 0.0
    beside, _, _ = project(appearance, x + radius, y, z)
    return column, row, abs(beside - column)
