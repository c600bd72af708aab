"""The three-phase schedule and potential-field exploration (Eq. 13-16)."""

from __future__ import annotations

import math

import numpy as np

from baxter_push.compiled import kernel
from baxter_push.learning.settings import Exploration
from baxter_push.task.geometry import ACTION_COUNT, ACTION_DIRECTIONS
from baxter_push.task.scene import Record, obstacles_in, xy

# The integral of (cos t, sin t) over a sector of 45 degrees is this times its middle direction.
_SECTOR = 2 * math.sin(math.pi / 8)
_SHORTEST_RAMP = 1e-9  # Episodes. K1 and K2 may be the same.


def exploit_probability(episode: int, settings: Exploration) -> float:
    """P_exploit of section 4.2.2: 0 until K1, then rising linearly until K2.

    Args:
        episode: How many episodes have ended.
        settings: K1, K2 and the share of exploration that is left after K2.
    """
    first, last = settings.episodes
    ramp = (episode - first) / max(last - first, _SHORTEST_RAMP)
    return (1 - settings.floor) * min(max(ramp, 0.0), 1.0)


@kernel
def _potential(scene: Record, x: float, y: float, sigma: float, skew: float) -> tuple[float, float, float]:
    total = 0.0
    slope_x = 0.0
    slope_y = 0.0
    for obstacle in obstacles_in(scene):
        u = (x - obstacle.x) / sigma
        v = (y - obstacle.y) / sigma
        normal = math.exp(-(u * u + v * v) / 2) / (2 * math.pi * sigma**2)
        value = normal * (1 + math.erf(skew * v / math.sqrt(2)))
        skew_slope = 2 * skew * normal * math.exp(-((skew * v) ** 2) / 2) / math.sqrt(2 * math.pi)
        total += value
        slope_x -= u * value / sigma
        slope_y += (skew_slope - v * value) / sigma
    return total, slope_x, slope_y


@kernel
def _potentials(scenes: np.ndarray, points: np.ndarray, sigma: float, skew: float) -> np.ndarray:
    out = np.empty((len(scenes), 3))
    for i in range(len(scenes)):
        out[i] = _potential(scenes[i], points[i, 0], points[i, 1], sigma, skew)
    return out


def potential(scenes: np.ndarray, points: np.ndarray, settings: Exploration) -> tuple[np.ndarray, np.ndarray]:
    """The field U of Eq. 13, at one point of each scene.

    Each obstacle adds a normal density in x times a skew-normal one in y, steeper on the side the tool comes from.

    Args:
        scenes: Shape (n,).
        points: Metres in the table frame, shape (n, 2).
        settings: The field's sigma and skew.

    Returns:
        U per square metre, shape (n,), and its gradient per cubic metre, shape (n, 2).
    """
    values = _potentials(scenes, points.astype(float), settings.sigma, settings.skew)
    return values[:, 0], values[:, 1:]


def action_probabilities(scenes: np.ndarray, settings: Exploration) -> np.ndarray:
    """Eq. 16: softmax(-gain * delta), where delta integrates the slope of U over each action's sector (Eq. 14).

    Args:
        scenes: Shape (n,). The field is read at each one's tool point.
        settings: With the field off, every action is as likely as the next.

    Returns:
        Shape (n, 5).
    """
    if not settings.field:
        return np.full((len(scenes), ACTION_COUNT), 1 / ACTION_COUNT)
    _, gradient = potential(scenes, xy(scenes["tool"]), settings)
    logits = -settings.gain * _SECTOR * gradient @ ACTION_DIRECTIONS.T
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def explore(scenes: np.ndarray, settings: Exploration, rng: np.random.Generator) -> np.ndarray:
    """Draw an exploring action for each scene, by ``action_probabilities``.

    Args:
        scenes: Shape (n,).
        settings: The field.
        rng: The source of the draws.

    Returns:
        Action indices, shape (n,).
    """
    thresholds = action_probabilities(scenes, settings).cumsum(axis=1)[:, :-1]
    return np.count_nonzero(rng.random((len(scenes), 1)) > thresholds, axis=1)
