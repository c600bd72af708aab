"""Where two pictures of the table differ."""

from __future__ import annotations

import cv2
import numpy as np

from baxter_push.agent.layout import Layout

_LEAST_CHANGE = 0.09  # Of the picture's mean level.
_NOISE_CHANGES = 4.0  # Times the median change, which is noise,
_MOST_NOISE_LEVELS = 48  # unless something has covered half the picture.
_FEWEST_LEVELS = 5
_SAMPLE_STRIDE = 6  # Pixels between those that the exposure and the noise are measured on.


def smoothed(picture: np.ndarray, layout: Layout) -> np.ndarray:
    """The ``layout``'s crop of a network's ``picture``, ready for ``changes``."""
    (cropped,) = layout.crop.of(picture[None])
    return cv2.blur(cropped, (2, 2))


def changes(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """255 where ``before`` and ``after`` differ by more than noise and a change of exposure would explain, else 0."""
    samples = (slice(None, None, _SAMPLE_STRIDE), slice(None, None, _SAMPLE_STRIDE))
    old = before[samples].reshape(-1, 3).astype(np.float32) + 1
    new = after[samples].reshape(-1, 3).astype(np.float32) + 1
    middle = len(old) // 2
    gains = np.partition(new / old, middle, axis=0)[middle]
    noise = np.partition(np.abs(new - gains * old).max(axis=1), middle)[middle]
    least = max(_FEWEST_LEVELS, _LEAST_CHANGE * new.mean(), min(_NOISE_CHANGES * noise, _MOST_NOISE_LEVELS))
    difference = cv2.absdiff(after, cv2.transform(before, np.diag(gains)))
    return ~cv2.inRange(difference, np.zeros(3), np.full(3, least, float))
