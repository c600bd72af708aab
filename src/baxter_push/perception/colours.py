"""Telling things apart by colour, whatever the light's strength."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from baxter_push.perception.settings import Perception

OTHER = "other"
_GREY = 0.2  # Weaker chroma has no hue to speak of.
_OPPONENTS = np.array([[1.0, 0.0], [-0.5, 0.866], [-0.5, -0.866]], np.float32)


def chroma(colours: ArrayLike) -> np.ndarray:
    """From RGB levels (..., 3) to vectors (..., 2): the direction is the hue, and the length, up to 1, its strength."""
    levels = np.asarray(colours, np.float32)
    return (
        levels @ _OPPONENTS / (np.maximum(np.maximum(levels[..., 0], levels[..., 1]), levels[..., 2])[..., None] + 25)
    )


def likeness(colours: ArrayLike, wanted: ArrayLike, tolerance: float) -> np.ndarray:
    """The chroma of each colour whose hue is within ``tolerance`` degrees of ``wanted`` (RGB shares), else 0."""
    vectors, direction = chroma(colours), chroma(255 * np.asarray(wanted))
    along = vectors @ direction / (np.linalg.norm(direction) + 1e-9)
    strength = np.hypot(vectors[..., 0], vectors[..., 1])
    return np.where((along > strength * np.cos(np.radians(tolerance))) & (strength > _GREY), along, 0)


def role_of(colour: ArrayLike, settings: Perception) -> str:
    fits = {role: float(likeness(colour, wanted, settings.hue_tolerance)) for role, wanted in settings.colours.items()}
    return max(fits, key=fits.__getitem__) if any(fits.values()) else OTHER
