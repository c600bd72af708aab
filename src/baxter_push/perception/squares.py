"""Fitting a square to a cube's top, from the rays that end on it and those that pass beside it."""

from __future__ import annotations

import math

import numpy as np

from baxter_push.compiled import f32, kernel

QUARTER_TURN = math.pi / 2

# Only points this near the seed can matter: the square's own corners, and how far the search can take it.
_NEAR_SIDES = 0.8
_NEAR_SPANS = 1.5
# Each round of the search, coarse to fine: its steps each way, and the blur of the square's edge, in sides.
_ROUNDS = ((4, 0.2), (2, 0.14), (2, 0.1), (2, 0.1), (2, 0.1))


def folded_yaw(yaw: float) -> float:
    """The same yaw of a square, from -45 to 45 degrees.

    Args:
        yaw: Radians, as the result is.
    """
    return (yaw + QUARTER_TURN / 2) % QUARTER_TURN - QUARTER_TURN / 2


def into_square(points: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """Move points to a square's own frame.

    Args:
        points: Shape (n, 2) or (n, 3). Heights are ignored.
        pose: The square's (x, y, yaw).

    Returns:
        Shape (n, 2).
    """
    cos = math.cos(pose[2])
    sin = math.sin(pose[2])
    return (points[:, :2] - pose[:2]) @ np.array([[cos, -sin], [sin, cos]])


def reach_of(points: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """For each point, half the side of the smallest square at a pose that holds it.

    Args:
        points: Shape (n, 2) or (n, 3). Heights are ignored.
        pose: The square's (x, y, yaw).

    Returns:
        Shape (n,).
    """
    across, along = np.abs(into_square(points, pose)).T
    return np.maximum(across, along)


def filled_sides(points: np.ndarray) -> np.ndarray:
    """The two sides of the rectangle that points fill evenly. A side of length L has a variance of L² / 12.

    Args:
        points: Shape (n, 2), in a frame along the rectangle's edges.
    """
    return np.sqrt(12 * points.var(axis=0))


def fit_square(hits: np.ndarray, misses: np.ndarray, seed: np.ndarray, side: float, span: float) -> np.ndarray:
    """Search for the square that covers the most hits and the fewest misses.

    Rays that something else stopped are in neither list, so a partly hidden top does not pull the fit.

    Args:
        hits: Where rays ended on the top, shape (n, 2) or (n, 3).
        misses: Where rays crossed the top's plane and went on, shape (m, 2).
        seed: The (x, y) round which to search.
        side: Of the square, in metres.
        span: How far to search each way, in metres.

    Returns:
        Its (x, y, yaw).
    """
    points = np.vstack([hits[:, :2], misses[:, :2]]) - seed
    weights = np.concatenate([np.ones(len(hits), np.float32), -np.ones(len(misses), np.float32)])
    near = np.hypot(*points.T) < _NEAR_SIDES * side + _NEAR_SPANS * span
    x = points[near, 0].astype(np.float32)
    y = points[near, 1].astype(np.float32)
    weights = weights[near]

    pose = np.zeros(3)
    turn = QUARTER_TURN / 2
    for steps, blur in _ROUNDS:
        shifts = np.linspace(-span, span, 2 * steps + 1)
        turns = np.linspace(-turn, turn, 2 * steps + 1)
        pose = _best_pose(x, y, weights, pose, shifts, turns, side / 2, blur * side)
        span /= steps
        turn /= steps
    return pose + np.append(seed, 0.0)


@kernel
def _best_pose(
    x: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    around: np.ndarray,
    shifts: np.ndarray,
    turns: np.ndarray,
    half_side: float,
    blur: float,
) -> np.ndarray:
    """The pose, on a grid round another, at which a square with blurred edges covers the most weight."""
    best = around.copy()
    best_score = -np.inf
    outer_edge = f32(half_side + blur / 2)
    sharpness = f32(1 / blur)
    for yaw in around[2] + turns:
        cos = f32(math.cos(yaw))
        sin = f32(math.sin(yaw))
        for centre_x in around[0] + shifts:
            for centre_y in around[1] + shifts:
                score = f32(0)
                for i in range(len(x)):
                    dx = x[i] - f32(centre_x)
                    dy = y[i] - f32(centre_y)
                    reach = max(abs(cos * dx + sin * dy), abs(cos * dy - sin * dx))
                    covered = min(max((outer_edge - reach) * sharpness, f32(0)), f32(1))
                    score += weights[i] * covered
                if score > best_score:
                    best_score = score
                    best[0] = centre_x
                    best[1] = centre_y
                    best[2] = yaw
    return best
