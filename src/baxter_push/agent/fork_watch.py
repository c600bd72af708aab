"""Comparing the fork that the camera shows with the fork that the arm measures."""

from __future__ import annotations

import collections
import math
from typing import Sequence

_MOST_OFFSET = 0.08  # Metres between the two.
_MOST_DRIFT = 0.012  # How much that may change within a few moves.
_SIDEWAYS = 0.005  # Metres.
_REMEMBERED_MOVES = 2


class ForkWatch:
    """Notices a picture that is mirrored, upside down or frozen, and a camera that has been moved.

    Attributes:
        has_gone_sideways: Whether it has seen the fork follow the arm to one side, which rules out a mirror.
    """

    def __init__(self) -> None:
        self.has_gone_sideways = False
        self._last_x: float | None = None
        self._offsets: collections.deque[tuple[float, float]] = collections.deque(maxlen=_REMEMBERED_MOVES)

    def complaint(self, seen: Sequence[float], measured: Sequence[float]) -> str:
        """What is wrong with the camera, in words, or nothing.

        Args:
            seen: The fork's (x, y) by the picture, in metres.
            measured: And by the arm.
        """
        offset = (seen[0] - measured[0], seen[1] - measured[1])
        distance = math.hypot(*offset)
        drifted = any(math.dist(offset, earlier) > _MOST_DRIFT for earlier in self._offsets)
        if distance > _MOST_OFFSET or drifted:
            return (
                f"the camera shows the fork {1000 * distance:.0f} mm from where the arm has put it; "
                "is its picture mirrored or upside down, or has it been moved?"
            )
        if self._last_x is not None and abs(measured[0] - self._last_x) > _SIDEWAYS:
            is_followed = abs(offset[0] - self._offsets[-1][0]) < abs(measured[0] - self._last_x)
            self.has_gone_sideways |= is_followed
        self._last_x = measured[0]
        self._offsets.append(offset)
        return ""
