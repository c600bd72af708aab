"""Telling things apart by colour, whatever the light's strength."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from baxter_push.perception.settings import NUMBER_SIGN, Perception

OTHER = "other"
_GREY = 0.2  # Weaker chroma has no hue to speak of.
_NOISE_FLOOR = 25  # Levels added to the brightness, so that the noise in a dark colour is not a strong hue.
_PRIMARIES = np.array([[1.0, 0.0], [-0.5, 0.866], [-0.5, -0.866]], np.float32)  # Red, green and blue, 120° apart.


def chroma(colours: ArrayLike) -> np.ndarray:
    """Place colours on the colour wheel.

    Args:
        colours: RGB levels from 0 to 255, shape (..., 3).

    Returns:
        Vectors, shape (..., 2). The direction is the hue, and the length, up to 1, is its strength.
    """
    levels = np.asarray(colours, np.float32)
    brightness = np.maximum(np.maximum(levels[..., 0], levels[..., 1]), levels[..., 2])  # Quicker than max(axis=-1).
    return levels @ _PRIMARIES / (brightness[..., None] + _NOISE_FLOOR)


def likeness(colours: ArrayLike, wanted: ArrayLike, tolerance: float) -> np.ndarray:
    """Measure how strongly colours show one hue.

    Args:
        colours: RGB levels from 0 to 255, shape (..., 3).
        wanted: A colour of that hue, as RGB from 0 to 1.
        tolerance: Degrees of hue.

    Returns:
        Each colour's chroma along the wanted hue, shape (...). It is 0 for greys and outside the tolerance.
    """
    vectors = chroma(colours)
    direction = chroma(255 * np.asarray(wanted))
    along = vectors @ direction / (np.linalg.norm(direction) + 1e-9)
    strength = np.hypot(vectors[..., 0], vectors[..., 1])
    same_hue = along > strength * np.cos(np.radians(tolerance))
    return np.where(same_hue & (strength > _GREY), along, 0)


def role_of(colour: ArrayLike, settings: Perception) -> str:
    """Name the role whose hue a colour shows most strongly. Black, white and grey are all one hue.

    Args:
        colour: RGB levels from 0 to 255.
        settings: Each role's colour, and the tolerance.

    Returns:
        A key of ``settings.colours``, or "other".
    """
    fits = {role: float(likeness(colour, wanted, settings.hue_tolerance)) for role, wanted in settings.colours.items()}
    if _is_grey(colour):
        fits = {role: float(_is_grey(255 * np.array(wanted))) for role, wanted in settings.colours.items()}
    if not any(fits.values()):
        return OTHER
    best = max(fits, key=lambda role: fits[role])
    return best.partition(NUMBER_SIGN)[0]


def _is_grey(colour: ArrayLike) -> bool:
    return bool(np.linalg.norm(chroma(colour)) <= _GREY)
