"""Dressing obstacles as everyday things: boxes, cans, cups, balls, bottles, cones and heaps of them.

A pair of constants is the (low, high) of a uniform range.
"""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from baxter_push.sim.everyday_colours import everyday_colours
from baxter_push.sim.props import COSTUME_COLOURS, RINGS, SHAPE

SHAPE_COUNT = 1024
HEIGHTS = (0.02, 0.105)  # Metres.
ROUND = 14  # Sides.
_BOX = 4
_OTHER_SIDES = (3, 5, 6, 8)
_HOLLOW = -1

_EVEN = np.linspace(0, 1, RINGS)
_BALL_ANGLES = np.linspace(0.3, np.pi - 0.3, RINGS)
_DOME_ANGLES = np.linspace(np.pi / 2, np.pi - 0.25, RINGS)
_TIP = (0.02, 0.8)  # A cone's top, as a share of its foot.
_FOOT = (0.55, 1.0)  # A cup's foot, as a share of its rim.
_NECK = (0.25, 0.6)
_SHOULDER = (0.45, 0.8)  # Of a bottle's height.
_VASE_RADIUS = (0.4, 1.0)
_OPENING = (0.5, 0.9)
_LABEL = (0.25, 0.8)
_BANDED_SHARE = 0.3
_LIDDED_SHARE = 0.2
_LABELLED_SHARE = 0.15
_MUG_BODY = (0.62, 0.8)
_HANDLE_WIDTH = (0.1, 0.22)
_HANDLE_HEIGHTS = ((0.1, 0.55), (0.45, 0.9))  # Of its bottom and top.
_ARM_WIDTH = (0.3, 0.6)  # Of an L or a T.
_STOREY = (0.3, 0.7)  # Of the height: where one thing stands on another.
_UPPER_SIZE = (0.4, 1.0)
_MIXED_COLOURS_SHARE = 0.5  # Of things with several parts.

_LIKE_TABLE_SHARE = 0.06  # Of strangers, whose colour is nearly the table's.
_LIKE_TABLE = (0.8, 1.2)
_GLOSSY_SHARE = 0.4
_GLOSS = (0, 0.6)


def dress(appearances: np.ndarray, worn: np.ndarray, rng: np.random.Generator) -> None:
    """Make some obstacles strangers. Each fits within its obstacle's footprint, and has a height of its own.

    Args:
        appearances: Shape (n,), changed in place.
        worn: Which obstacles, in the order of each scene's: flags of shape (n, MAX_OBSTACLES).
        rng: The source of every random number.
    """
    costumes = appearances["costumes"]
    costumes["worn"] = worn
    costumes["model"] = rng.integers(SHAPE_COUNT, size=worn.shape)
    costumes["height"] = rng.uniform(*HEIGHTS, worn.shape)
    colours = everyday_colours((*worn.shape, COSTUME_COLOURS), rng)
    like_table = appearances["table_colour"][:, None] * rng.uniform(*_LIKE_TABLE, (*worn.shape, 1))
    is_like_table = rng.random((*worn.shape, 1)) < _LIKE_TABLE_SHARE
    colours[:, :, 0] = np.where(is_like_table, like_table, colours[:, :, 0])
    costumes["colours"] = colours
    costumes["gloss"] = np.where(rng.random(worn.shape) < _GLOSSY_SHARE, rng.uniform(*_GLOSS, worn.shape), 0)


@lru_cache(maxsize=None)
def shape_bank() -> np.ndarray:
    """An array of SHAPE. It is the same in every process, so that an appearance can be stored."""
    rng = np.random.default_rng(0)
    makers = (_single, _single, _single, _single, _single, _single, _mug, _corner, _stack)
    bank = np.zeros(SHAPE_COUNT, SHAPE)
    for number, parts in enumerate(bank["parts"]):
        makers[number % len(makers)](parts, rng)
    parts = bank["parts"]
    widest = parts["radii"].max(axis=2)
    to_corner = np.linalg.norm(np.abs(parts["centre"]) + widest, axis=-1)
    to_rim = np.linalg.norm(parts["centre"], axis=-1) + widest.max(axis=-1)
    bank["reach"] = np.where(parts["sides"] == _BOX, to_corner, to_rim).max(axis=1)
    return bank


def _prism(part: np.ndarray, sides: int, rng: np.random.Generator) -> None:
    part["sides"] = sides
    part["heights"] = np.concatenate([[0], np.sort(rng.random(RINGS - 2)), [1]])
    part["radii"] = 1


def _turned(part: np.ndarray, heights: np.ndarray, radii: np.ndarray) -> None:
    """Give a part a profile, as a lathe would."""
    part["heights"] = (heights - heights[0]) / (heights[-1] - heights[0])
    part["radii"] = (radii / radii.max())[:, None]


def _hollow(part: np.ndarray, rng: np.random.Generator) -> None:
    part["inset"] = rng.uniform(*_OPENING)
    part["inset_colour"] = _HOLLOW


def _any_solid(part: np.ndarray, rng: np.random.Generator) -> None:
    """Fill the whole box with one convex or turned thing."""
    kinds = ("box", "box", "box", "can", "can", "prism", "cone", "pyramid", "cup", "tray", "ball", "dome", "bottle")
    kind = rng.choice((*kinds, "vase", "log", "wedge"))
    _prism(part, _BOX if kind in ("box", "pyramid", "tray", "log", "wedge") else ROUND, rng)
    if kind == "prism":
        part["sides"] = rng.choice(_OTHER_SIDES)
    elif kind in ("cone", "pyramid", "wedge"):
        _turned(part, _EVEN, np.linspace(1, rng.uniform(*_TIP), RINGS))
    elif kind == "cup":
        _turned(part, _EVEN, np.linspace(rng.uniform(*_FOOT), 1, RINGS))
    elif kind in ("ball", "log"):
        _turned(part, -np.cos(_BALL_ANGLES), np.sin(_BALL_ANGLES))
    elif kind == "dome":
        _turned(part, -np.cos(_DOME_ANGLES), np.sin(_DOME_ANGLES))
    elif kind == "bottle":
        shoulder = rng.uniform(*_SHOULDER)
        heights = np.concatenate([np.linspace(0, shoulder, RINGS // 2), np.linspace(shoulder, 1, RINGS // 2 + 1)[1:]])
        _turned(part, heights, np.repeat([1, rng.uniform(*_NECK)], RINGS // 2))
    elif kind == "vase":
        _turned(part, _EVEN, rng.uniform(*_VASE_RADIUS, RINGS))
    if kind in ("log", "wedge"):
        part["radii"][:, 0] = 1
    _decorate(part, rng)
    if kind in ("cup", "tray"):
        _hollow(part, rng)


def _decorate(part: np.ndarray, rng: np.random.Generator) -> None:
    if rng.random() < _BANDED_SHARE:
        part["colours"][1:-2] = rng.integers(COSTUME_COLOURS, size=RINGS - 3)
    if rng.random() < _LIDDED_SHARE:
        part["colours"][-1] = 1
    if rng.random() < _LABELLED_SHARE:
        part["inset"] = rng.uniform(*_LABEL)
        part["inset_colour"] = COSTUME_COLOURS - 1


def _shrink(part: np.ndarray, size: np.ndarray, centre: np.ndarray, heights: np.ndarray) -> None:
    """Fit a part that fills the whole box into a piece of it."""
    bottom, top = heights
    part["radii"] *= size
    part["centre"] = centre
    part["heights"] = bottom + (top - bottom) * part["heights"]


def _recolour(part: np.ndarray, rng: np.random.Generator) -> None:
    if rng.random() < _MIXED_COLOURS_SHARE:
        part["colours"] = (part["colours"] + rng.integers(1, COSTUME_COLOURS)) % COSTUME_COLOURS


def _single(parts: np.ndarray, rng: np.random.Generator) -> None:
    _any_solid(parts[0], rng)


def _mug(parts: np.ndarray, rng: np.random.Generator) -> None:
    body, handle, _ = parts
    size = rng.uniform(*_MUG_BODY)
    side = rng.choice((-1, 1))
    _prism(body, ROUND, rng)
    _decorate(body, rng)
    _hollow(body, rng)
    _shrink(body, np.array([size, size]), np.array([side * (size - 1), 0]), np.array([0, 1]))
    _prism(handle, _BOX, rng)
    handle_size = np.array([1 - size, rng.uniform(*_HANDLE_WIDTH)])
    _shrink(handle, handle_size, np.array([side * size, 0]), rng.uniform(*_HANDLE_HEIGHTS))


def _corner(parts: np.ndarray, rng: np.random.Generator) -> None:
    """Two things side by side, as an L or a T."""
    width, other_width = rng.uniform(*_ARM_WIDTH, 2)
    along = rng.uniform(-1, 1) * (1 - other_width)
    sizes = np.array([(width, 1), (1 - width, other_width)])
    centres = np.array([(width - 1, 0), (width, along)])
    tops = rng.permutation([1, rng.uniform(*_UPPER_SIZE)])
    for part, size, centre, top in zip(parts, sizes, centres, tops):
        _any_solid(part, rng)
        _shrink(part, size, centre, np.array([0, top]))
    _recolour(parts[1], rng)


def _stack(parts: np.ndarray, rng: np.random.Generator) -> None:
    lower, upper, _ = parts
    storey = rng.uniform(*_STOREY)
    size = rng.uniform(*_UPPER_SIZE, 2)
    _any_solid(lower, rng)
    _shrink(lower, np.ones(2), np.zeros(2), np.array([0, storey]))
    _any_solid(upper, rng)
    _shrink(upper, size, rng.uniform(-1, 1, 2) * (1 - size), np.array([storey, 1]))
    _recolour(upper, rng)
