"""Random colours of the kinds that things in a room have."""

from __future__ import annotations

import cv2
import numpy as np

# Each kind's share, and the low and high ends of its hue in degrees, its saturation and its value.
_KINDS = (
    (0.40, (0, 0.35, 0.3), (360, 1, 1)),  # Bright.
    (0.10, (0, 0.1, 0.2), (360, 0.4, 1)),  # Pale.
    (0.12, (0, 0, 0.01), (360, 0.2, 0.16)),  # Black.
    (0.12, (0, 0, 0.82), (360, 0.07, 1)),  # White.
    (0.14, (0, 0, 0.2), (360, 0.07, 0.8)),  # Grey.
    (0.12, (18, 0.25, 0.3), (45, 0.7, 0.92)),  # Wood and cardboard.
)


def from_hsv(hsv: np.ndarray) -> np.ndarray:
    """Red, green and blue from 0 to 1, in the same shape.

    Args:
        hsv: Hue in degrees, and saturation and value from 0 to 1, shape (..., 3).
    """
    wrapped = np.array(hsv, np.float32)
    wrapped[..., 0] %= 360
    if not wrapped.size:
        return wrapped
    return cv2.cvtColor(wrapped.reshape(-1, 1, 3), cv2.COLOR_HSV2RGB).reshape(wrapped.shape)


def everyday_colours(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """Draw colours, shape (*shape, 3).

    Args:
        shape: How many.
        rng: The source of every random number.
    """
    shares, lows, highs = map(np.array, zip(*_KINDS))
    kinds = rng.choice(len(shares), shape, p=shares)
    return from_hsv(rng.uniform(lows[kinds], highs[kinds]))
