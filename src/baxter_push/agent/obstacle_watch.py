"""Noticing that the fork, or a cube that it pushes, has moved an obstacle."""

from __future__ import annotations

import cv2
import numpy as np

from baxter_push.agent.belief import Belief
from baxter_push.agent.guard import gaps_to
from baxter_push.agent.layout import Layout
from baxter_push.agent.table_map import OCCUPIED
from baxter_push.task.scene import xy

_NEAR = 0.012  # Metres from the fork or a cube, within which an obstacle could have been touched.
_WITHIN = 0.1  # Metres from the tool point to the middle of such an obstacle.
_LEAST_SHIFT = 0.0025  # Metres.
_AREA_RATIOS = (0.65, 1.5)  # A footprint that has changed more is not the same one, moved.
_FEWEST_PIXELS = 12
_SEARCHED = np.ones((7, 7), np.uint8)  # Round a footprint: as far as one push takes it.
_CLEAR_OF_FORK = 0.05  # Metres from the tool point, beyond which the fork and the cube change no pixel.
_COMPARED = np.ones((5, 5), np.uint8)  # Round a footprint, to take in its edges.
_MOST_RESIDUAL = 0.7  # Of the difference between two pictures, what may be left once the shift is allowed for.


class ObstacleWatch:
    """Compares each footprint near the fork with where it was before the fork came near.

    Args:
        layout: Of the policy's geometry.
    """

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._before: np.ndarray | None = None
        self._picture_before = np.zeros(0, np.uint8)

    def has_moved_one(self, belief: Belief, picture: np.ndarray, afresh: bool) -> bool:
        """Whether an obstacle is seen to have been pushed away from the fork.

        Args:
            belief: Up to date.
            picture: The latest, as the network saw it.
            afresh: Whether someone may have moved things since the last picture.
        """
        assert belief.scene is not None
        (cropped,) = self._layout.crop.of(picture[None])
        is_near = gaps_to(belief.obstacles, belief.scene, self._layout.fork).min() < _NEAR
        if self._before is None or afresh or not is_near:
            self._before = belief.table.remembered.copy()
            self._picture_before = cropped.copy()
            return False
        fork = belief.as_pictured(xy(belief.scene["tool"])[0])
        count, labels = cv2.connectedComponents((self._before > OCCUPIED).view(np.uint8))
        for label in range(1, count):
            footprint = labels == label
            searched = cv2.dilate(footprint.view(np.uint8), _SEARCHED).view(bool) & (footprint | (labels == 0))
            shift = self._shift(searched, belief.table.latest, fork)
            if shift is not None and self._picture_agrees(footprint, shift, cropped, fork):
                return True
        return False

    def _shift(self, searched: np.ndarray, latest: np.ndarray, fork: np.ndarray) -> np.ndarray | None:
        """The columns and rows by which the maps say that a footprint has gone away from the fork, if it has."""
        assert self._before is not None
        old = self._before[searched]
        new = latest[searched]
        least, most = _AREA_RATIOS
        if old.sum() < _FEWEST_PIXELS or not least < new.sum() / old.sum() < most:
            return None
        change = new / new.sum() - old / old.sum()
        places = self._layout.places[searched]
        from_fork = old @ places / old.sum() - fork
        metres = change @ places
        if metres @ from_fork < 0 or np.linalg.norm(from_fork) > _WITHIN or np.linalg.norm(metres) < _LEAST_SHIFT:
            return None
        return change @ np.argwhere(searched)[:, ::-1]

    def _picture_agrees(self, footprint: np.ndarray, shift: np.ndarray, picture: np.ndarray, fork: np.ndarray) -> bool:
        """The encoder may change its mind about a thing that stands still, as when a shadow crosses it."""
        compared = cv2.dilate(footprint.view(np.uint8), _COMPARED).view(bool)
        compared &= np.linalg.norm(self._layout.places - fork, axis=2) > _CLEAR_OF_FORK
        rows, columns = footprint.shape
        shifted = cv2.warpAffine(self._picture_before, np.column_stack([np.eye(2), shift]), (columns, rows))
        if_still = cv2.absdiff(picture, self._picture_before)[compared].sum()
        if_moved = cv2.absdiff(picture, shifted)[compared].sum()
        return bool(if_moved < _MOST_RESIDUAL * if_still)
