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


def exploit_probability(episode: int, settings: Exploration) -> float:
    """0 until K1, then rising linearly until K2."""
    first, last = settings.episodes
    return (1 - settings.floor) * min(max((episode - first) / max(last - first, 1e-9), 0.0), 1.0)


@kernel
def _potential(scene: Record, x: float, y: float, sigma: float, skew: float) -> tuple[float, float, float]:
    total, along_x, along_y = 0.0, 0.0, 0.0
    for obstacle in obstacles_in(scene):
        u, v = (x - obstacle.x) / sigma, (y - obstacle.y) / sigma
        normal = math.exp(-(u * u + v * v) / 2) / (2 * math.pi * sigma**2)
        value = normal * (1 + math.erf(skew * v / math.sqrt(2)))
        total += value
        along_x -= u * value / sigma
        along_y += (2 * skew * normal * math.exp(-((skew * v) ** 2) / 2) / math.sqrt(2 * math.pi) - v * value) / sigma
    return total, along_x, along_y


@kernel
def _potentials(scenes: np.ndarray, points: np.ndarray, sigma: float, skew: float) -> np.ndarray:
    out = np.empty((len(scenes), 3))
    for i in range(len(scenes)):
        out[i] = _potential(scenes[i], points[i, 0], points[i, 1], sigma, skew)
    return out


def potential(scenes: np.ndarray, points: np.ndarray, settings: Exploration) -> tuple[np.ndarray, np.ndarray]:
    """U (n,) and its gradient (n, 2) at one point of each scene.

    Each obstacle adds a normal density in x times a skew-normal one in y, steeper on the side the tool comes from.
    """
    values = _potentials(scenes, points.astype(float), settings.sigma, settings.skew)
    return values[:, 0], values[:, 1:]


def action_probabilities(scenes: np.ndarray, settings: Exploration) -> np.ndarray:
    """Shape (n, 5): softmax(-gain * delta), where delta integrates the slope of U over each action's sector."""
    if not settings.field:
        return np.full((len(scenes), ACTION_COUNT), 1 / ACTION_COUNT)
    _, gradient = potential(scenes, xy(scenes["tool"]), settings)
    logits = -settings.gain * _SECTOR * gradient @ ACTION_DIRECTIONS.T
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def explore(scenes: np.ndarray, settings: Exploration, rng: np.random.Generator) -> np.ndarray:
    thresholds = action_probabilities(scenes, settings).cumsum(axis=1)[:, :-1]
    return (rng.random((len(scenes), 1)) > thresholds).sum(axis=1)
