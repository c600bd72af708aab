"""Painting flat shapes onto a float canvas (3, size, size), with soft or hard edges.

Rows are painted in whole blocks of pixels, in float32, so that the inner loops become vector instructions.
"""

from __future__ import annotations

import math
from typing import Tuple

import numpy as np

from baxter_push.compiled import f32, inline_kernel, kernel
from baxter_push.task.geometry import PICTURE_SIZE

Rgb = Tuple[float, float, float]
index = np.uint64  # Unsigned indices spare Numba its check for negative ones.
MAX_CORNERS = 16
_BLOCK = 8
_HARDEST = 0.02
_PLANE = PICTURE_SIZE * PICTURE_SIZE


@inline_kernel
def _clamp(value: float) -> float:
    return min(max(value, f32(0)), f32(1))


@inline_kernel
def _rows(low: float, high: float) -> tuple[int, int]:
    return max(0, math.ceil(max(low, -1.0))), min(PICTURE_SIZE, math.floor(min(high, 1e4)) + 1)


@inline_kernel
def _blocks(low: float, high: float) -> tuple[int, int]:
    """The first column and the width of whole blocks that cover [low, high]."""
    first, last = _rows(low, high)
    width = max(0, (last - first + _BLOCK - 1) // _BLOCK * _BLOCK)
    return min(first, PICTURE_SIZE - width), width


@kernel
def fill_polygon(
    canvas: np.ndarray, corners: np.ndarray, count: int, colour: Rgb, opacity: float, softness: float
) -> None:
    """Paint the convex polygon ``corners[:count]``, whose edges fade over ``softness`` pixels."""
    area, left, right, top, bottom = 0.0, 1e9, -1e9, 1e9, -1e9
    for i in range(count):
        x, y = corners[i, 0], corners[i, 1]
        area += corners[i - 1 if i else count - 1, 0] * y - corners[i - 1 if i else count - 1, 1] * x
        left, right, top, bottom = min(left, x), max(right, x), min(top, y), max(bottom, y)
    softness = max(softness, _HARDEST)
    first, width = _blocks(left - softness / 2, right + softness / 2)
    start, stop = _rows(top - softness / 2, bottom + softness / 2)
    size = width * max(0, stop - start)
    if size == 0 or abs(area) < 1e-3:
        return
    xs, ys, cover = _spread(canvas, first, width, start, stop)
    cover[:size] = opacity
    for i in range(count):
        x, y = corners[i, 0], corners[i, 1]
        dx, dy = x - corners[i - 1 if i else count - 1, 0], y - corners[i - 1 if i else count - 1, 1]
        scale = math.copysign(opacity, area) / (softness * math.sqrt(dx * dx + dy * dy) + 1e-9)
        a, b, c = f32(-dy * scale), f32(dx * scale), f32((dy * x - dx * y) * scale + opacity / 2)
        for j in range(index(size)):
            cover[j] = max(min(cover[j], a * xs[j] + b * ys[j] + c), f32(0))
    xs[:size] = 1
    _paint(canvas, first, width, start, stop, cover, colour, xs)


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
    """Paint the sweep of a disc from ``one`` to ``other``, each (x, y, radius). It darkens to ``rim`` at its edge."""
    softness = max(softness, _HARDEST)
    (x0, y0, r0), (x1, y1, r1) = one, other
    first, width = _blocks(min(x0 - r0, x1 - r1) - softness, max(x0 + r0, x1 + r1) + softness)
    start, stop = _rows(min(y0 - r0, y1 - r1) - softness, max(y0 + r0, y1 + r1) + softness)
    size = width * max(0, stop - start)
    if size == 0:
        return
    xs, ys, cover = _spread(canvas, first, width, start, stop)
    dx, dy, sharp = f32(x1 - x0), f32(y1 - y0), f32(1 / softness)
    per_length, fade = f32(1 / (dx * dx + dy * dy + 1e-6)), f32((1 - rim) / max(r0, r1) ** 2)
    for j in range(index(size)):
        x, y = xs[j] - f32(x0), ys[j] - f32(y0)
        along = _clamp((x * dx + y * dy) * per_length)
        square = (x - along * dx) * (x - along * dx) + (y - along * dy) * (y - along * dy)
        cover[j] = f32(opacity) * _clamp((f32(r0) + along * f32(r1 - r0) - np.sqrt(square)) * sharp + f32(0.5))
        xs[j] = f32(1) - fade * square
    _paint(canvas, first, width, start, stop, cover, colour, xs)


def new_canvas() -> np.ndarray:
    """Flat: three colour planes, then three planes of working space."""
    return np.zeros(6 * _PLANE, np.float32)


@inline_kernel
def planes(canvas: np.ndarray) -> np.ndarray:
    return canvas.reshape(6, PICTURE_SIZE, PICTURE_SIZE)


@inline_kernel
def _spread(
    canvas: np.ndarray, first: int, width: int, start: int, stop: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """List a window's pixel coordinates in the working space, so that one long loop can cover them."""
    xs, ys, cover = canvas[3 * _PLANE : 4 * _PLANE], canvas[4 * _PLANE : 5 * _PLANE], canvas[5 * _PLANE :]
    at = 0
    for row in range(start, stop):
        for block in range(first, first + width, _BLOCK):
            for i in range(_BLOCK):
                xs[index(at + i)], ys[index(at + i)] = f32(block) + f32(i), f32(row)
            at += _BLOCK
    return xs, ys, cover


@inline_kernel
def _paint(
    canvas: np.ndarray, first: int, width: int, start: int, stop: int, cover: np.ndarray, colour: Rgb, shade: np.ndarray
) -> None:
    red, green, blue = f32(colour[0]), f32(colour[1]), f32(colour[2])
    at = 0
    for row in range(start, stop):
        for i in range(width):
            share = cover[index(at + i)]
            if share > 0:
                to, lit = index(row * PICTURE_SIZE + first + i), shade[index(at + i)]
                canvas[to] += share * (red * lit - canvas[to])
                canvas[to + index(_PLANE)] += share * (green * lit - canvas[to + index(_PLANE)])
                canvas[to + index(2 * _PLANE)] += share * (blue * lit - canvas[to + index(2 * _PLANE)])
        at += width
