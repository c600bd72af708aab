"""Painting flat shapes onto a float canvas, with soft or hard edges.

Rows are painted in whole blocks of pixels, in float32, so that the inner loops become vector instructions.
"""

from __future__ import annotations

import math

import numpy as np

from baxter_push.compiled import f32, inline_kernel, kernel
from baxter_push.task.geometry import PICTURE_SIZE
from baxter_push.task.palette import Rgb

index = np.uint64  # Unsigned indices spare Numba its check for negative ones.
MAX_CORNERS = 40  # Of a polygon.
PLANE = PICTURE_SIZE * PICTURE_SIZE  # The pixels of one colour.
_PLANES = 6  # Red, green and blue, then three of working space.
_BLOCK = 8  # Pixels: as many as a vector instruction takes.
_HARDEST = 0.02  # Pixels. The least softness of an edge.
_LEAST_AREA = 1e-3  # Twice the square pixels of the smallest polygon that is painted.
_FAR = 1e9  # Pixels. Kernels cannot use infinity.
_LAST_PIXEL = 1e4  # Coordinates are cut off here before they become integers.


def new_canvas() -> np.ndarray:
    """A flat array of float32: three colour planes, then three planes of working space."""
    return np.zeros(_PLANES * PLANE, np.float32)


@inline_kernel
def planes(canvas: np.ndarray) -> np.ndarray:
    """A view of a canvas by plane, row and column.

    Args:
        canvas: From ``new_canvas``.
    """
    return canvas.reshape(_PLANES, PICTURE_SIZE, PICTURE_SIZE)


@kernel
def fill_polygon(
    canvas: np.ndarray, corners: np.ndarray, count: int, colour: Rgb, opacity: float, softness: float
) -> None:
    """Paint a convex polygon.

    Args:
        canvas: From ``new_canvas``.
        corners: Their (column, row), in order either way round, shape (MAX_CORNERS, 2).
        count: How many of them are in use.
        colour: Each from 0 to 1.
        opacity: From 0 to 1.
        softness: Pixels over which an edge fades.
    """
    area = 0.0
    left = _FAR
    right = -_FAR
    top = _FAR
    bottom = -_FAR
    for i in range(count):
        previous = i - 1 if i else count - 1
        x = corners[i, 0]
        y = corners[i, 1]
        area += corners[previous, 0] * y - corners[previous, 1] * x
        left = min(left, x)
        right = max(right, x)
        top = min(top, y)
        bottom = max(bottom, y)
    softness = max(softness, _HARDEST)
    first, width = _blocks(left - softness / 2, right + softness / 2)
    start, stop = _pixels(top - softness / 2, bottom + softness / 2)
    size = width * max(0, stop - start)
    if size == 0 or abs(area) < _LEAST_AREA:
        return

    xs, ys, cover = _spread(canvas, first, width, start, stop)
    cover[:size] = opacity
    for i in range(count):
        previous = i - 1 if i else count - 1
        x = corners[i, 0]
        y = corners[i, 1]
        dx = x - corners[previous, 0]
        dy = y - corners[previous, 1]
        # This edge lets a pixel be covered by at most a * column + b * row + c.
        scale = math.copysign(opacity, area) / (softness * math.sqrt(dx * dx + dy * dy) + 1e-9)
        a = f32(-dy * scale)
        b = f32(dx * scale)
        c = f32((dy * x - dx * y) * scale + opacity / 2)
        for j in range(index(size)):
            cover[j] = max(min(cover[j], a * xs[j] + b * ys[j] + c), f32(0))
    shade = xs  # The columns are no longer needed.
    shade[:size] = 1
    _paint(canvas, first, width, start, stop, cover, colour, shade)


@kernel
def fill_capsule(
    canvas: np.ndarray,
    one: tuple[float, float, float],
    other: tuple[float, float, float],
    colour: Rgb,
    opacity: float,
    softness: float,
    rim: float,
) -> None:
    """Paint the sweep of a disc.

    Args:
        canvas: From ``new_canvas``.
        one: The disc's column, row and radius at one end, in pixels.
        other: And at the other.
        colour: Along the middle, each from 0 to 1.
        opacity: From 0 to 1.
        softness: Pixels over which the edge fades.
        rim: The share of its brightness that is left at the edge.
    """
    softness = max(softness, _HARDEST)
    x0, y0, r0 = one
    x1, y1, r1 = other
    first, width = _blocks(min(x0 - r0, x1 - r1) - softness, max(x0 + r0, x1 + r1) + softness)
    start, stop = _pixels(min(y0 - r0, y1 - r1) - softness, max(y0 + r0, y1 + r1) + softness)
    size = width * max(0, stop - start)
    if size == 0:
        return

    xs, ys, cover = _spread(canvas, first, width, start, stop)
    dx = f32(x1 - x0)
    dy = f32(y1 - y0)
    sharpness = f32(1 / softness)
    per_length = f32(1 / (dx * dx + dy * dy + 1e-6))
    fade = f32((1 - rim) / max(r0, r1) ** 2)
    for j in range(index(size)):
        x = xs[j] - f32(x0)
        y = ys[j] - f32(y0)
        along = _clamp((x * dx + y * dy) * per_length)
        aside_x = x - along * dx
        aside_y = y - along * dy
        aside_squared = aside_x * aside_x + aside_y * aside_y
        inside = f32(r0) + along * f32(r1 - r0) - np.sqrt(aside_squared)
        cover[j] = f32(opacity) * _clamp(inside * sharpness + f32(0.5))
        xs[j] = f32(1) - fade * aside_squared  # The pixel's shade takes the place of its column.
    _paint(canvas, first, width, start, stop, cover, colour, xs)


@inline_kernel
def _clamp(value: float) -> float:
    return min(max(value, f32(0)), f32(1))


@inline_kernel
def _pixels(low: float, high: float) -> tuple[int, int]:
    """The start and stop of the rows, or columns, of the picture that lie in [low, high]."""
    start = max(0, math.ceil(max(low, -1.0)))
    stop = min(PICTURE_SIZE, math.floor(min(high, _LAST_PIXEL)) + 1)
    return start, stop


@inline_kernel
def _blocks(low: float, high: float) -> tuple[int, int]:
    """The first column and the width of whole blocks that cover [low, high]."""
    first, last = _pixels(low, high)
    width = max(0, (last - first + _BLOCK - 1) // _BLOCK * _BLOCK)
    return min(first, PICTURE_SIZE - width), width


@inline_kernel
def _spread(
    canvas: np.ndarray, first: int, width: int, start: int, stop: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """List a window's pixel coordinates in the working space, so that one long loop can cover them."""
    xs = canvas[3 * PLANE : 4 * PLANE]
    ys = canvas[4 * PLANE : 5 * PLANE]
    cover = canvas[5 * PLANE :]
    at = 0
    for row in range(start, stop):
        for block in range(first, first + width, _BLOCK):
            for i in range(_BLOCK):
                xs[index(at + i)] = f32(block) + f32(i)
                ys[index(at + i)] = f32(row)
            at += _BLOCK
    return xs, ys, cover


@inline_kernel
def _paint(
    canvas: np.ndarray, first: int, width: int, start: int, stop: int, cover: np.ndarray, colour: Rgb, shade: np.ndarray
) -> None:
    """Blend ``colour`` times each pixel's ``shade`` into a window, by each pixel's ``cover``."""
    red = f32(colour[0])
    green = f32(colour[1])
    blue = f32(colour[2])
    at = 0
    for row in range(start, stop):
        for i in range(width):
            share = cover[index(at + i)]
            if share > 0:
                to = index(row * PICTURE_SIZE + first + i)
                lit = shade[index(at + i)]
                canvas[to] += share * (red * lit - canvas[to])
                canvas[to + index(PLANE)] += share * (green * lit - canvas[to + index(PLANE)])
                canvas[to + index(2 * PLANE)] += share * (blue * lit - canvas[to + index(2 * PLANE)])
        at += width
