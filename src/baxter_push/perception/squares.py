"""Fitting a square to a cube's top, from the rays that end on it and those that pass beside it."""

from __future__ import annotations

import math

import numpy as np

from baxter_push.compiled import f32, kernel

QUARTER = math.pi / 2


def into_square(points: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """Points (n, 2) in the frame of a square at (x, y, yaw)."""
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    return (points[:, :2] - pose[:2]) @ np.array([[cos, -sin], [sin, cos]])


def reach_of(points: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """Half the side of the smallest square, at that pose, that holds each point."""
    return np.maximum(*np.abs(into_square(points, pose)).T)


def fit_square(hits: np.ndarray, misses: np.ndarray, seed: np.ndarray, side: float, span: float) -> np.ndarray:
    """The (x, y, yaw), within ``span`` of ``seed``, that covers the most hits and the fewest misses.

    Rays that something else stopped are in neither list, so a partly hidden top does not pull the fit.
    """
    points = np.vstack([hits[:, :2], misses[:, :2]]) - seed
    weights = np.concatenate([np.ones(len(hits)), -np.ones(len(misses))])
    near = np.hypot(*points.T) < 0.8 * side + 1.5 * span
    x, y, weights = (np.ascontiguousarray(v[near], np.float32) for v in (*points.T, weights))
    pose, turn = np.zeros(3), QUARTER / 2
    for steps, softness in ((4, 0.2), (2, 0.14), (2, 0.1), (2, 0.1), (2, 0.1)):
        shifts, turns = np.linspace(-span, span, 2 * steps + 1), np.linspace(-turn, turn, 2 * steps + 1)
        pose = _best(x, y, weights, pose, shifts, turns, side / 2, softness * side)
        span, turn = span / steps, turn / steps
    return pose + np.append(seed, 0.0)


@kernel
def _best(
    x: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    around: np.ndarray,
    shifts: np.ndarray,
    turns: np.ndarray,
    half: float,
    softness: float,
) -> np.ndarray:
    best, best_score = around.copy(), -np.inf
    one, zero, edge, sharp = f32(1), f32(0), f32(half + softness / 2), f32(1 / softness)
    for yaw in around[2] + turns:
        cos, sin = f32(math.cos(yaw)), f32(math.sin(yaw))
        for at_x in around[0] + shifts:
            for at_y in around[1] + shifts:
                score = zero
                for i in range(len(x)):
                    dx, dy = x[i] - f32(at_x), y[i] - f32(at_y)
                    reach = max(abs(cos * dx + sin * dy), abs(cos * dy - sin * dx))
                    score += weights[i] * min(max((edge - reach) * sharp, zero), one)
                if score > best_score:
                    best[0], best[1], best[2], best_score = at_x, at_y, yaw, score
    return best
