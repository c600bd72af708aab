"""Comparing the fork that the camera shows with the fork that the arm measures."""

from __future__ import annotations

import collections
import math
import statistics
from typing import Sequence

_MOST_OFFSET = 0.08  # Metres between the two.
# Metres by which that may change within a few moves. One push to the side makes a mirrored fork jump by two steps.
_MOST_DRIFT = 0.018
_DOUBTFUL_DRIFT = 0.011  # The encoder is now and then this far off, but not twice in a few pictures.
_SIDEWAYS = 0.005  # Metres.
_REMEMBERED_MOVES = 3


class ForkWatch:
    """Notices a picture that is mirrored, upside down or frozen, and a camera that has been moved.

    Attributes:
        has_gone_sideways: Whether it has seen the fork follow the arm to one side, which rules out a mirror.
    """

    def __init__(self) -> None:
        self.has_gone_sideways = False
        self._measured: Sequence[float] | None = None
        self._offsets: collections.deque[tuple[float, float]] = collections.deque(maxlen=_REMEMBERED_MOVES)
        self._doubts: collections.deque[bool] = collections.deque(maxlen=_REMEMBERED_MOVES)

    def complaint(self, seen: Sequence[float], measured: Sequence[float]) -> str:
        """What is wrong with the camera, in words, or nothing.

        Args:
            seen: The fork's (x, y) by the picture, in metres.
            measured: And by the arm.
        """
        offset = (seen[0] - measured[0], seen[1] - measured[1])
        distance = math.hypot(*offset)
        drifts = [math.dist(offset, earlier) for earlier in self._offsets] or [0.0]
        is_doubtful = statistics.median(drifts) > _DOUBTFUL_DRIFT
        has_moved = self._measured is None or math.dist(measured, self._measured) > _SIDEWAYS
        if distance > _MOST_OFFSET or max(drifts) > _MOST_DRIFT or (has_moved and is_doubtful and any(self._doubts)):
            return (
                f"the camera shows the fork {1000 * distance:.0f} mm from where the arm has put it; "
                "is its picture mirrored or upside down, or has it been moved?"
            )
        if not has_moved:
            return ""
        self._doubts.append(is_doubtful)
        if not is_doubtful:
            self._note_side(offset, measured)
            self._offsets.append(offset)
        self._measured = measured
        return ""

    def _note_side(self, offset: tuple[float, float], measured: Sequence[float]) -> None:
        if self._measured is None or any(self._doubts):
            return
        sideways = abs(measured[0] - self._measured[0])
        if sideways > _SIDEWAYS and abs(offset[0] - self._offsets[-1][0]) < sideways / 2:
            self.has_gone_sideways = True
