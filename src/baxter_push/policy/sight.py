"""What the map encoder makes of one picture, as NumPy arrays."""

from __future__ import annotations

import math
from typing import NamedTuple, Sequence

import numpy as np

from baxter_push.compiled import kernel

TOOL, CUBE, TARGET = range(3)  # The keypoints.
CUBE_SYMMETRY = 4  # A cube looks the same after a quarter turn.
FOCUS = 0.04  # Metres: a vote this near to a keypoint agrees with it.
VOTE_SHARPNESS = 2  # Votes are weighed by this power of the heat map's probabilities.
_LOYALTY = 5.0  # In log odds: how much likelier a look-alike must seem than a thing where one is expected.
_SAME_THING = 0.02  # Metres between two votes.


class Found(NamedTuple):
    """Where a keypoint is seen."""

    position: np.ndarray  # (x, y), in metres.
    yaw: float  # Only the cube's means anything.
    probability: float  # That it is there, and not nowhere in the picture.


class Sight(NamedTuple):
    """Positions are where the task's own camera would put them. The maps cover the crop round the work-surface.

    Attributes:
        logits: Of each keypoint's being in each patch or, last, nowhere; shape (3, patches + 1).
        votes: Each patch's estimate of each keypoint's position, shape (3, 2, patches).
        yaws: Each patch's estimate of the cosine and sine of four times the cube's yaw, shape (2, patches).
        standing: For each pixel, the probability that it is in the footprint of anything but the fork and the cube.
        hidden: For each 2x2 pixels, that the arm or something overhead hides them.
        overhead: For each patch, that it shows something over the table that is not the arm.
        pushable: For each patch, that what stands there is a distractor.
    """

    logits: np.ndarray
    votes: np.ndarray
    yaws: np.ndarray
    standing: np.ndarray
    hidden: np.ndarray
    overhead: np.ndarray
    pushable: np.ndarray

    def find(self, keypoint: int, expected: Sequence[float] | np.ndarray | None = None) -> Found:
        """Find the fork, the cube or the target.

        Args:
            keypoint: TOOL, CUBE or TARGET.
            expected: The (x, y) where it should be. Of several look-alikes, the one there is preferred.
        """
        x, y = (0.0, 0.0) if expected is None else map(float, expected)
        loyalty = 0.0 if expected is None else _LOYALTY
        x, y, yaw, probability = _find(self.logits[keypoint], self.votes[keypoint], self.yaws, x, y, loyalty)
        return Found(np.array([x, y]), yaw, probability)


@kernel
def _find(
    logits: np.ndarray, votes: np.ndarray, yaws: np.ndarray, expected_x: float, expected_y: float, loyalty: float
) -> tuple[float, float, float, float]:
    patches = len(logits) - 1
    nowhere = logits[patches]
    best = 0
    best_score = -1e9
    for patch in range(patches):
        is_expected = math.hypot(votes[0, patch] - expected_x, votes[1, patch] - expected_y) < _SAME_THING
        score = logits[patch] + (loyalty if is_expected and logits[patch] > nowhere else 0.0)
        if score > best_score:
            best = patch
            best_score = score
    x = y = cos = sin = total = mass = 0.0
    for patch in range(patches):
        if math.hypot(votes[0, patch] - votes[0, best], votes[1, patch] - votes[1, best]) < _SAME_THING:
            share = math.exp(min(logits[patch] - logits[best], _LOYALTY))
            weight = share**VOTE_SHARPNESS
            mass += share
            total += weight
            x += weight * votes[0, patch]
            y += weight * votes[1, patch]
            cos += weight * yaws[0, patch]
            sin += weight * yaws[1, patch]
    probability = mass / (mass + math.exp(min(nowhere - logits[best], 30.0)))
    return x / total, y / total, math.atan2(sin, cos) / CUBE_SYMMETRY, probability
