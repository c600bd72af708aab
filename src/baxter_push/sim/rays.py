"""Casting rays at upright solids on an endless table."""

from __future__ import annotations

import numpy as np

from baxter_push.compiled import kernel
from baxter_push.task.shapes import into_frame

TABLE = -1  # In place of a body's index, for a ray that meets none.
_LEAST_DESCENT = 1e-3  # A ray that is level, or rises, meets the table as if it fell this much.
_TINY = 1e-12  # Kernels cannot divide by zero.


@kernel
def cast_rays(
    origin: np.ndarray, directions: np.ndarray, bodies: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Find the first thing that each ray meets.

    Args:
        origin: Of every ray, in the table frame, shape (3,).
        directions: Shape (n, 3).
        bodies: An array of BODY.

    Returns:
        For each ray: how far it went, in lengths of its direction; the index of the body that it met, or ``TABLE``;
        and whether it met a level face.
    """
    depth = origin[2] / np.maximum(-directions[:, 2], _LEAST_DESCENT)
    met = np.full(len(directions), TABLE)
    on_top = np.ones(len(directions), np.bool_)
    for j in range(len(bodies)):
        body = bodies[j]
        cos = np.cos(body.yaw)
        sin = np.sin(body.yaw)
        x, y = into_frame(origin[0] - body.x, origin[1] - body.y, cos, sin)
        middle = (body.top + body.bottom) / 2
        for i in range(len(directions)):
            u, v = into_frame(directions[i, 0], directions[i, 1], cos, sin)
            if body.round:
                enters_side, leaves_side = _through_circle(x, y, u, v, body.half_x)
            else:
                enters_x, leaves_x = _through_slab(x, u, body.half_x)
                enters_y, leaves_y = _through_slab(y, v, body.half_y)
                enters_side = max(enters_x, enters_y)
                leaves_side = min(leaves_x, leaves_y)
            enters_top, leaves_bottom = _through_slab(origin[2] - middle, directions[i, 2], body.top - middle)
            enters = max(enters_side, enters_top)
            if 0 < enters < min(leaves_side, leaves_bottom, depth[i]):
                depth[i] = enters
                met[i] = j
                on_top[i] = enters_top > enters_side
    return depth, met, on_top


@kernel
def _through_slab(start: float, speed: float, half: float) -> tuple[float, float]:
    """When a point that moves along a line enters and leaves [-half, half]."""
    at_low = (-half - start) / (speed + _TINY)
    at_high = (half - start) / (speed + _TINY)
    return min(at_low, at_high), max(at_low, at_high)


@kernel
def _through_circle(x: float, y: float, u: float, v: float, radius: float) -> tuple[float, float]:
    """When a point that moves from (x, y) at (u, v) enters and leaves a circle. If it misses, it leaves first."""
    speed_squared = u * u + v * v + _TINY
    nearest = -(x * u + y * v) / speed_squared
    inside = (radius**2 - (x + nearest * u) ** 2 - (y + nearest * v) ** 2) / speed_squared
    if inside <= 0:
        return 1.0, -1.0
    return nearest - np.sqrt(inside), nearest + np.sqrt(inside)
