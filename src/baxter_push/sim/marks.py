"""Marking the table with grid lines, tape, stains, and the shadows of things out of view.

A pair of constants is the (low, high) of a uniform range. Lengths are in metres.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from baxter_push.sim.everyday_colours import everyday_colours
from baxter_push.sim.props import Layer
from baxter_push.task.geometry import Geometry

# Which of an appearance's marks are what.
_TAPE = slice(0, 6)
_BORDER = slice(6, 10)
_STAINS = slice(10, 12)
_SHADOWS = slice(12, 14)

_PAST_SURFACE = (-0.04, 0.04)
_SQUARE_SHARE = 0.4  # Of strokes and grids, which run along the table's axes.
_GRID_SHARE = 0.4
_GRID_SPACING = (0.02, 0.1)
_GRID_WIDTH = (0.0005, 0.005)
_TAPE_SHARE = (0, 0.8)  # Of the strips that a table could have.
_LONGEST_TAPE = 0.7
_TAPE_RADIUS = (0.002, 0.013)
_WIDE_TAPE_SHARE = 0.3
_WIDE_TAPE_RADIUS = (0.013, 0.028)
_LEAST_SLENDERNESS = 6  # A strip's length over half its width. A stubbier one would pass for a low box.
_BORDER_SHARE = 0.2
_BORDER_OFFSET = (-0.005, 0.025)
_STAIN_SHARE = 0.3
_STAIN_LENGTH = (0, 0.05)
_STAIN_RADIUS = (0.002, 0.03)
_STAIN_OPACITY = (0.1, 0.5)
_STAIN_SOFTNESS = (1, 6)  # Pixels.
_SPOT_RADIUS = 0.007  # A smaller stain is opaque.
_SHADOW_SHARE = 0.55
_SHADOW_LENGTH = (0.08, 0.6)  # Its logarithm is uniform,
_SHADOW_RADIUS = (0.012, 0.14)  # and this one's.
_SHADOW_OPACITY = (0.1, 0.6)
_MOST_SHADOW_SOFTNESS = 12  # Pixels.


def mark(appearances: np.ndarray, geometry: Geometry, rng: np.random.Generator) -> None:
    """Mark every table.

    Args:
        appearances: Shape (n,), changed in place.
        geometry: Gives the work-surface.
        rng: The source of every random number.
    """
    marks = appearances["marks"]
    marks["colour"] = everyday_colours(marks.shape, rng)
    marks["opacity"] = 1
    marks["rim"] = 1
    _rule(appearances["grid"], rng)
    _tape(marks[:, _TAPE], geometry, rng)
    _border(marks[:, _BORDER], geometry, rng)
    _stain(marks[:, _STAINS], geometry, rng)
    _shade(marks[:, _SHADOWS], geometry, rng)


def move_tape(appearances: np.ndarray, places: np.ndarray, rng: np.random.Generator) -> None:
    """Slide the first strip of tape on each table until some part of it is at a place.

    Args:
        appearances: Shape (n,), changed in place.
        places: Each one's (x, y), shape (n, 2).
        rng: The source of every random number.
    """
    strips = appearances["marks"][:, _TAPE.start]
    starts = strips["start"][:, :2]
    ends = strips["end"][:, :2]
    shifts = places - (starts + rng.random((len(strips), 1)) * (ends - starts))
    starts += shifts
    ends += shifts


def _log_uniform(span: tuple[ArrayLike, ArrayLike], shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    low, high = span
    return np.exp(rng.uniform(np.log(low), np.log(high), shape))


def _yaws(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    square = np.pi / 2 * rng.integers(2, size=shape)
    return np.where(rng.random(shape) < _SQUARE_SHARE, square, rng.uniform(0, np.pi, shape))


def _scatter(strokes: np.ndarray, lengths: np.ndarray, geometry: Geometry, rng: np.random.Generator) -> None:
    low, high = np.add([geometry.surface_x, geometry.surface_y], _PAST_SURFACE).T
    middles = rng.uniform(low, high, (*strokes.shape, 2))
    yaws = _yaws(strokes.shape, rng)
    halves = np.stack([np.cos(yaws), np.sin(yaws)], axis=-1) * lengths[..., None] / 2
    strokes["start"][..., :2] = middles - halves
    strokes["end"][..., :2] = middles + halves


def _use(strokes: np.ndarray, used: np.ndarray, layer: Layer) -> None:
    strokes["layer"] = np.where(used, int(layer), int(Layer.UNUSED))


def _rule(grids: np.ndarray, rng: np.random.Generator) -> None:
    count = len(grids)
    grids["spacing"] = rng.uniform(*_GRID_SPACING, count)
    grids["width"] = np.where(rng.random(count) < _GRID_SHARE, rng.uniform(*_GRID_WIDTH, count), 0)
    grids["yaw"] = _yaws((count,), rng)
    grids["shift"] = rng.random(count) * grids["spacing"]
    grids["colour"] = everyday_colours((count,), rng)


def _tape(strips: np.ndarray, geometry: Geometry, rng: np.random.Generator) -> None:
    shape = strips.shape
    is_wide = rng.random(shape) < _WIDE_TAPE_SHARE
    strips["radius"] = np.where(is_wide, rng.uniform(*_WIDE_TAPE_RADIUS, shape), rng.uniform(*_TAPE_RADIUS, shape))
    lengths = _log_uniform((_LEAST_SLENDERNESS * strips["radius"], _LONGEST_TAPE), shape, rng)
    _scatter(strips, lengths, geometry, rng)
    strips["flat"] = True
    _use(strips, rng.random(shape) < rng.uniform(*_TAPE_SHARE, (len(strips), 1)), Layer.UNDER_THINGS)


def _border(strips: np.ndarray, geometry: Geometry, rng: np.random.Generator) -> None:
    """Tape round the work-surface."""
    count = len(strips)
    left, right = geometry.surface_x
    near, far = geometry.surface_y
    outwards = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * rng.uniform(*_BORDER_OFFSET, (count, 1, 1))
    corners = np.array([(left, near), (right, near), (right, far), (left, far)]) + outwards
    strips["start"][..., :2] = corners
    strips["end"][..., :2] = np.roll(corners, 1, axis=1)
    strips["radius"] = rng.uniform(*_TAPE_RADIUS, (count, 1))
    strips["colour"] = strips["colour"][:, :1]
    strips["flat"] = True
    _use(strips, rng.random((count, 1)) < _BORDER_SHARE, Layer.UNDER_THINGS)


def _stain(stains: np.ndarray, geometry: Geometry, rng: np.random.Generator) -> None:
    shape = stains.shape
    _scatter(stains, rng.uniform(*_STAIN_LENGTH, shape), geometry, rng)
    stains["radius"] = rng.uniform(*_STAIN_RADIUS, shape)
    is_spot = stains["radius"] < _SPOT_RADIUS
    stains["opacity"] = np.where(is_spot, 1, rng.uniform(*_STAIN_OPACITY, shape))
    stains["softness"] = np.where(is_spot, 0, rng.uniform(*_STAIN_SOFTNESS, shape))
    _use(stains, rng.random(shape) < _STAIN_SHARE, Layer.UNDER_THINGS)


def _shade(shadows: np.ndarray, geometry: Geometry, rng: np.random.Generator) -> None:
    shape = shadows.shape
    _scatter(shadows, _log_uniform(_SHADOW_LENGTH, shape, rng), geometry, rng)
    shadows["radius"] = _log_uniform(_SHADOW_RADIUS, shape, rng)
    shadows["flat"] = rng.integers(2, size=shape)
    shadows["colour"] = 0
    shadows["opacity"] = rng.uniform(*_SHADOW_OPACITY, shape)
    shadows["softness"] = _MOST_SHADOW_SOFTNESS * rng.random(shape) ** 3
    _use(shadows, rng.random(shape) < _SHADOW_SHARE, Layer.OVER_THINGS)
