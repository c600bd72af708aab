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
_LEAST_SHIFT = 0.004  # Metres. The encoder's own errors are smaller.
_AREA_RATIOS = (0.75, 1.33)  # A footprint that has changed more is not the same one, moved.
_FEWEST_PIXELS = 12
_SEARCHED = np.ones((7, 7), np.uint8)  # Round a footprint: as far as one push takes it.
_CLEAR_OF_FORK = 0.05  # Metres from the tool point, beyond which the fork and the cube change no pixel.
_LEAST_CHANGE = 0.15  # Of a picture's mean level.
_FEWEST_CHANGED_PIXELS = 5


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
        fork = belief.expected_fork(xy(belief.scene["tool"])[0])
        count, labels = cv2.connectedComponents((self._before > OCCUPIED).view(np.uint8))
        for label in range(1, count):
            footprint = labels == label
            searched = cv2.dilate(footprint.view(np.uint8), _SEARCHED).view(bool) & (footprint | (labels == 0))
            if self._has_shifted(searched, belief.table.latest, fork) and self._has_changed(searched, cropped, fork):
                return True
        return False

    def _has_shifted(self, searched: np.ndarray, latest: np.ndarray, fork: np.ndarray) -> bool:
        assert self._before is not None
        places = self._layout.places[searched]
        old = self._before[searched]
        new = latest[searched]
        least, most = _AREA_RATIOS
        if old.sum() < _FEWEST_PIXELS or not least < new.sum() / old.sum() < most:
            return False
        middle = old @ places / old.sum()
        shift = new @ places / new.sum() - middle
        is_away = shift @ (middle - fork) > 0
        return bool(is_away and np.linalg.norm(middle - fork) < _WITHIN and np.linalg.norm(shift) > _LEAST_SHIFT)

    def _has_changed(self, searched: np.ndarray, picture: np.ndarray, fork: np.ndarray) -> bool:
        """The encoder may change its mind about a thing that stands still. Its far side's pixels do not."""
        distances = np.linalg.norm(self._layout.places[searched] - fork, axis=1)
        changes = cv2.absdiff(picture, self._picture_before)[searched].max(axis=1)
        changed = (changes > _LEAST_CHANGE * picture.mean()) & (distances > _CLEAR_OF_FORK)
        return np.count_nonzero(changed) >= _FEWEST_CHANGED_PIXELS
