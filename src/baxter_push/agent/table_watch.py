"""Noticing a hand, or anything else that comes over the work-surface or moves on it."""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from baxter_push.agent.changes import changes, smoothed
from baxter_push.agent.layout import Layout
from baxter_push.policy.cropping import STRIDE

MOVING = "something is moving over the table"
OVERHEAD = "a hand, or something else, is over the table"

_SHADOW_RATIOS = (0.4, 2.5)  # Between a pixel's levels, as a shadow comes or goes.
_SHADOW_TINT = 1.2  # The most that those ratios differ between red, green and blue.
# Squares, in pixels, that a change must fill. The edges of the arm and of its shadow leave thinner strips.
_SPECK = np.ones((2, 2), np.uint8)
_SMALL = np.ones((3, 3), np.uint8)
_PALM = np.ones((5, 5), np.uint8)
_WIDE = np.ones((7, 7), np.uint8)
# Pixels that are left of one patch of change, once that last square has eroded it.
_REACHING_AREA = 50  # If it comes in from the side.
_LARGE_AREA = 300  # Anywhere. A mug leaves fewer.

_STILL_PICTURES = 60  # After these, what has not moved at all is taken to be part of the room.
# The encoder may take a shadow for a sleeve, so the less sure it is, the sooner a still table counts as clear.
# Each row: a probability, how many new patches must have it, and the still pictures for which that is waited on.
_OVERHEAD_WAITS = ((0.1, 3, 20), (0.4, 3, _STILL_PICTURES), (0.1, 60, _STILL_PICTURES), (0.95, 14, math.inf))


class _Look(NamedTuple):
    picture: np.ndarray  # Cropped and smoothed.
    clear: np.ndarray  # The watched pixels that the arm cannot be in.


class TableWatch:
    """Compares each picture with the one before, and with the last on which the agent moved.

    It is not a safety-rated guard: it sees only what shows in a picture that is taken between two pushes.

    Args:
        layout: Of the policy's geometry.
    """

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._latest: _Look | None = None
        self._accepted: _Look | None = None
        self._still_pictures = 0

    def complaint(self, picture: np.ndarray, tool: np.ndarray | None, overhead: np.ndarray | None) -> str:
        """Why the arm must not move now, in words, or nothing.

        Args:
            picture: As the network saw it, shape (128, 128, 3).
            tool: Where the fork is in it, as (x, y) in metres, if that is known.
            overhead: The map of that name in the picture's Sight, if it has one.
        """
        clear = self._layout.watched if tool is None else self._layout.clear_of_arm(tool)
        look = _Look(smoothed(picture, self._layout), clear)
        previous = self._latest
        self._latest = look
        novel = look.clear
        is_moving = False
        if self._accepted is not None:
            novel = _changes(self._accepted, look)
        if previous is not None and previous is self._accepted:
            is_moving = _is_more_than_shadow(novel, previous, look)
        elif previous is not None:
            is_moving = _fills(_changes(previous, look), _SPECK)
        self._still_pictures = 0 if is_moving else self._still_pictures + 1
        is_settled = self._still_pictures > _STILL_PICTURES

        if overhead is not None and self._sees_overhead(overhead, novel):
            return OVERHEAD
        if self._accepted is not None and not is_settled and _has_large_patch(novel, self._layout.rim):
            return OVERHEAD
        return MOVING if is_moving else ""

    def _sees_overhead(self, overhead: np.ndarray, novel: np.ndarray) -> bool:
        return any(
            self._still_pictures <= pictures and _novel_patches(overhead > probability, novel) >= fewest
            for probability, fewest, pictures in _OVERHEAD_WAITS
        )

    def accept(self) -> None:
        """The agent is moving on the latest picture."""
        self._accepted = self._latest
        self._still_pictures = 0

    def is_frozen(self) -> bool:
        """Whether the latest picture is, to the last level, the one that was accepted before it."""
        if self._accepted is None or self._latest is None or self._accepted is self._latest:
            return False
        return bool(np.array_equal(self._accepted.picture, self._latest.picture))


def _changes(before: _Look, after: _Look) -> np.ndarray:
    """1 where two pictures differ, away from the arm."""
    return changes(before.picture, after.picture) & before.clear & after.clear


def _fills(mask: np.ndarray, square: np.ndarray) -> bool:
    return cv2.countNonZero(_eroded(mask, square)) > 0


def _eroded(mask: np.ndarray, square: np.ndarray) -> np.ndarray:
    return cv2.erode(mask, square, borderType=cv2.BORDER_CONSTANT, borderValue=(0,))


def _is_more_than_shadow(mask: np.ndarray, before: _Look, after: _Look) -> bool:
    """Between two pictures the arm has moved, and its shadow with it."""
    if not _fills(mask, _SMALL):
        return False
    changed = mask > 0
    ratios = (after.picture[changed] + 1.0) / (before.picture[changed] + 1.0)
    lowest = ratios.min(axis=1)
    highest = ratios.max(axis=1)
    least, most = _SHADOW_RATIOS
    unlike_shadow = np.zeros_like(mask)
    unlike_shadow[changed] = (lowest < least) | (highest > most) | (highest > _SHADOW_TINT * lowest)
    return _fills(unlike_shadow, _SMALL) or _fills(mask, _WIDE)


def _has_large_patch(mask: np.ndarray, rim: np.ndarray) -> bool:
    core = _eroded(mask, _WIDE)
    if cv2.countNonZero(core) < _REACHING_AREA:
        return False
    _, labels, statistics, _ = cv2.connectedComponentsWithStats(core)
    areas = statistics[:, cv2.CC_STAT_AREA]
    areas[0] = 0  # The background.
    return bool(areas.max() >= _LARGE_AREA or areas[labels[rim]].max(initial=0) >= _REACHING_AREA)


def _novel_patches(flagged: np.ndarray, novel: np.ndarray) -> int:
    """How many of the ``flagged`` patches are not as they were."""
    if not flagged.any():
        return 0
    rows, columns = flagged.shape
    is_novel = _eroded(novel, _PALM).reshape(rows, STRIDE, columns, STRIDE).any(axis=(1, 3))
    return int(np.count_nonzero(flagged & is_novel))
