"""Painting what is flat: the table top, the floor beyond it, and the marks of goals."""

from __future__ import annotations

import math

import numpy as np

from baxter_push.compiled import f32, inline_kernel, kernel
from baxter_push.sim.raster import PLANE, fill_polygon, index, planes
from baxter_push.sim.solids import SQUARE_CORNERS, project, put_corner, scaled
from baxter_push.sim.strokes import paint_grid
from baxter_push.sim.textures import TEXTURE_SIZE
from baxter_push.task.geometry import PICTURE_SIZE
from baxter_push.task.scene import Record
from baxter_push.task.shapes import out_of_frame


@kernel
def paint_table(canvas: np.ndarray, appearance: Record, textures: np.ndarray) -> None:
    """Cover the whole picture with the table top and the floor.

    Args:
        canvas: From ``new_canvas``.
        appearance: Gives the camera, the table's size, and its colour and patterns.
        textures: The texture bank, flattened. It is not read if the patterns have no contrast.
    """
    for channel in range(3):
        _paint_top(canvas, appearance, textures, channel)
    paint_grid(canvas, appearance)
    picture = planes(canvas)
    left, right = appearance.table_x
    near, far = appearance.table_y
    corners = ((left, near), (right, near), (right, far), (left, far))
    for side in range(len(corners)):
        x0, y0 = corners[side]
        x1, y1 = corners[(side + 1) % len(corners)]
        one = project(appearance, x0, y0, 0.0)
        other = project(appearance, x1, y1, 0.0)
        _paint_beyond(picture, one, other, appearance.floor_colour)


@kernel
def paint_mark(canvas: np.ndarray, appearance: Record, goal: Record, side: float, corners: np.ndarray) -> None:
    """Paint the square that marks a goal.

    Args:
        canvas: From ``new_canvas``.
        appearance: Gives the camera and the square's colour.
        goal: A GOAL. The square is turned by its yaw.
        side: Of the square, in metres.
        corners: Working space, shape (MAX_CORNERS, 2).
    """
    cos = math.cos(goal.yaw)
    sin = math.sin(goal.yaw)
    for i, (x, y) in enumerate(SQUARE_CORNERS):
        dx, dy = out_of_frame(x * side / 2, y * side / 2, cos, sin)
        put_corner(corners, i, appearance, goal.x + dx, goal.y + dy, 0.0)
    colour = scaled(appearance.target_colour, 1.0)
    fill_polygon(canvas, corners, len(SQUARE_CORNERS), colour, 1.0, appearance.edge_softness)


@kernel
def _paint_top(canvas: np.ndarray, appearance: Record, textures: np.ndarray, channel: int) -> None:
    """Fill one colour plane with the table's colour and its two patterns."""
    first = appearance.patterns[0]
    second = appearance.patterns[1]
    first_contrast = first.colour[channel]
    second_contrast = second.colour[channel]
    base = appearance.table_colour[channel]
    if first_contrast == 0 and second_contrast == 0:
        for i in range(index(channel * PLANE), index((channel + 1) * PLANE)):
            canvas[i] = base
        return
    base -= f32(0.5) * (first_contrast + second_contrast)
    for row in range(PICTURE_SIZE):
        first_row = _row_start(first, row)
        second_row = _row_start(second, row)
        line = index(channel * PLANE + row * PICTURE_SIZE)
        for i in range(index(PICTURE_SIZE)):
            canvas[line + i] = (
                base + first_contrast * textures[first_row + i] + second_contrast * textures[second_row + i]
            )


@inline_kernel
def _row_start(pattern: Record, row: int) -> np.uint64:
    """Where in the flattened texture bank one row of a pattern's window starts."""
    return index((pattern.index * TEXTURE_SIZE + pattern.row + row) * TEXTURE_SIZE + pattern.column)


@kernel
def _paint_beyond(
    picture: np.ndarray, one: tuple[float, float, float], other: tuple[float, float, float], colour: np.ndarray
) -> None:
    """The floor, past the table's edge from ``one`` to ``other``."""
    dx = other[0] - one[0]
    dy = other[1] - one[1] + 1e-9
    slope = dx / dy
    for row in range(PICTURE_SIZE):
        crossing = int(min(max(one[0] + slope * (row - one[1]) + 1, 0.0), PICTURE_SIZE))
        start = 0 if dy > 0 else crossing
        stop = crossing if dy > 0 else PICTURE_SIZE
        if stop <= start:
            continue
        for channel in range(3):
            for i in range(index(start), index(stop)):
                picture[channel, row, i] = colour[channel]
