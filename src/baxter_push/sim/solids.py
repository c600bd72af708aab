"""Painting upright solids, their shadows and the arm, in perspective."""

from __future__ import annotations

import math

import numpy as np

from baxter_push.compiled import inline_kernel, kernel
from baxter_push.sim.raster import Rgb, fill_capsule, fill_polygon
from baxter_push.task.scene import Record

_FACETS = 10
_BLACK = (0.0, 0.0, 0.0)
_NEAREST = 0.12


@inline_kernel
def project(look: Record, x: float, y: float, z: float) -> tuple[float, float, float]:
    """Pixel column, row, and depth."""
    p = look.projection
    depth = max(p[2, 0] * x + p[2, 1] * y + p[2, 2] * z + p[2, 3], 1e-3)
    column = (p[0, 0] * x + p[0, 1] * y + p[0, 2] * z + p[0, 3]) / depth
    return column, (p[1, 0] * x + p[1, 1] * y + p[1, 2] * z + p[1, 3]) / depth, depth


@inline_kernel
def put(corners: np.ndarray, i: int, look: Record, x: float, y: float, z: float) -> None:
    corners[i, 0], corners[i, 1], _ = project(look, x, y, z)


@inline_kernel
def scaled(colour: np.ndarray, factor: float) -> Rgb:
    return colour[0] * np.float64(factor), colour[1] * np.float64(factor), colour[2] * np.float64(factor)


@inline_kernel
def lit(look: Record, colour: np.ndarray, nx: float, ny: float, nz: float) -> Rgb:
    """Lambert's shading, scaled so that level faces have their own colour."""
    facing = max(0.0, nx * look.light[0] + ny * look.light[1] + nz * look.light[2])
    return scaled(colour, look.ambient + (1 - look.ambient) * facing / look.light[2])


@kernel
def _footprint(body: Record, ring: np.ndarray) -> int:
    """Fill ``ring`` with the corners, anticlockwise, the first repeated at the end; return how many sides."""
    sides = _FACETS if body.round else 4
    cos, sin = math.cos(body.yaw), math.sin(body.yaw)
    for i in range(sides + 1):
        if body.round:
            x, y = 1.03 * math.cos(2 * math.pi * i / sides), 1.03 * math.sin(2 * math.pi * i / sides)
        else:
            x, y = (1.0, -1.0, -1.0, 1.0)[i % 4], (1.0, 1.0, -1.0, -1.0)[i % 4]
        ring[i, 0] = body.x + cos * x * body.half_x - sin * y * body.half_y
        ring[i, 1] = body.y + sin * x * body.half_x + cos * y * body.half_y
    return sides


@inline_kernel
def _faces(ring: np.ndarray, side: int, x: float, y: float) -> bool:
    """Whether a side looks towards the point (x, y)."""
    dx, dy = ring[side + 1, 0] - ring[side, 0], ring[side + 1, 1] - ring[side, 1]
    return dy * (x - ring[side, 0]) - dx * (y - ring[side, 1]) > 0


@kernel
def _outline(look: Record, body: Record, ring: np.ndarray, sides: int, shadow: bool, corners: np.ndarray) -> int:
    """The solid's outline from the eye or, cast on the table, from the light. Return the number of corners.

    Sides that face the viewer give their lower edge, and the others their upper edge.
    """
    light = look.light
    from_x, from_y = (light[0] * 1e3, light[1] * 1e3) if shadow else (look.eye[0] * 1.0, look.eye[1] * 1.0)
    count, last = 0, _faces(ring, sides - 1, from_x, from_y)
    for side in range(sides):
        now = _faces(ring, side, from_x, from_y)
        for turn in range(1 if now == last else 2):
            z = body.bottom if (now if turn else last) else body.top
            cast = z / light[2] if shadow else 0.0
            x, y = ring[side, 0] - cast * light[0], ring[side, 1] - cast * light[1]
            put(corners, count, look, x, y, 0.0 if shadow else z)
            count += 1
        last = now
    return count


@kernel
def paint_shadow(canvas: np.ndarray, look: Record, body: Record, ring: np.ndarray, corners: np.ndarray) -> None:
    count = _outline(look, body, ring, _footprint(body, ring), True, corners)
    fill_polygon(canvas, corners, count, _BLACK, look.shadow, look.shadow_softness)


@kernel
def paint_solid(
    canvas: np.ndarray, look: Record, body: Record, colour: np.ndarray, ring: np.ndarray, corners: np.ndarray
) -> None:
    """The whole outline goes first, in the top's colour, so that the table never shows through a seam."""
    sides = _footprint(body, ring)
    count = _outline(look, body, ring, sides, False, corners)
    fill_polygon(canvas, corners, count, scaled(colour, 1.0), 1.0, look.edge_softness)
    for side in range(sides):
        if _faces(ring, side, look.eye[0], look.eye[1]):
            x0, y0, x1, y1 = ring[side, 0], ring[side, 1], ring[side + 1, 0], ring[side + 1, 1]
            put(corners, 0, look, x0, y0, body.bottom)
            put(corners, 1, look, x1, y1, body.bottom)
            put(corners, 2, look, x1, y1, body.top)
            put(corners, 3, look, x0, y0, body.top)
            length = math.sqrt((x1 - x0) ** 2 + (y1 - y0) ** 2)
            face = lit(look, colour, (y1 - y0) / length, (x0 - x1) / length, 0.0)
            fill_polygon(canvas, corners, 4, face, 1.0, look.edge_softness)


@kernel
def _disc(look: Record, x: float, y: float, z: float, radius: float, shadow: bool) -> tuple[float, float, float]:
    """A ball's column, row and radius in pixels, or its shadow's. The radius is 0 too near the lens."""
    if shadow:
        x, y, z = x - z * look.light[0] / look.light[2], y - z * look.light[1] / look.light[2], 0.0
    column, row, depth = project(look, x, y, z)
    beside, _, _ = project(look, x + radius, y, z)
    return column, row, abs(beside - column) * (depth > _NEAREST)


@kernel
def paint_arm(canvas: np.ndarray, look: Record, x: float, y: float, z: float, shadow: bool) -> None:
    """The arm above a hand at (x, y, z), from the bottom up. Its shadow is just two capsules: wrist and forearm."""
    start_x, start_y, start_z = x, y, z + 0.5 * look.arm[0].radius
    for number, link in enumerate(look.arm):
        if shadow and number != 2 and number != len(look.arm) - 1:
            continue
        end_x, end_y, end_z = x + link.end[0], y + link.end[1], z + link.end[2]
        one = _disc(look, start_x, start_y, start_z, link.radius, shadow)
        other = _disc(look, end_x, end_y, end_z, link.radius, shadow)
        if min(one[2], other[2]) > 0:
            if shadow:
                fill_capsule(canvas, one, other, _BLACK, look.shadow, 2 * look.shadow_softness, 1.0)
            else:
                fill_capsule(canvas, one, other, scaled(link.colour, 1.0), 1.0, look.edge_softness, look.ambient)
        start_x, start_y, start_z = end_x, end_y, end_z
