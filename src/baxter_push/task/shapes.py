"""Gaps between the footprints of bodies. A gap is negative where they overlap."""

from __future__ import annotations

import math

import numpy as np

from baxter_push.compiled import f32, inline_kernel, kernel
from baxter_push.task.scene import Record

FAR = 1.0


@inline_kernel
def _box_gap(
    dx: float, dy: float, half_x: float, half_y: float, cos: float, sin: float, other_x: float, other_y: float
) -> float:
    """The widest separation along the four edge normals, with the other box at (dx, dy) turned by (cos, sin).

    It is the true distance when an edge is nearest, and less when two corners are.
    """
    c, s = abs(cos), abs(sin)
    return max(
        max(abs(dx) - half_x - c * other_x - s * other_y, abs(dy) - half_y - s * other_x - c * other_y),
        max(
            abs(cos * dx + sin * dy) - other_x - c * half_x - s * half_y,
            abs(cos * dy - sin * dx) - other_y - s * half_x - c * half_y,
        ),
    )


@inline_kernel
def _point_gap(dx: float, dy: float, half_x: float, half_y: float) -> float:
    over_x, over_y, zero = abs(dx) - half_x, abs(dy) - half_y, f32(0)
    return math.sqrt(max(over_x, zero) ** 2 + max(over_y, zero) ** 2) + min(max(over_x, over_y), zero)


@inline_kernel
def _aligned_gap(box: Record, x: float, y: float, other: Record, cos: float, sin: float) -> float:
    """From an unturned ``box`` shifted by (x, y) to ``other``, whose yaw has this cosine and sine."""
    dx, dy = other.x - box.x - x, other.y - box.y - y
    if other.round:
        return _point_gap(dx, dy, box.half_x, box.half_y) - other.half_x
    return _box_gap(dx, dy, box.half_x, box.half_y, cos, sin, other.half_x, other.half_y)


@kernel
def gap(one: Record, other: Record) -> float:
    dx, dy = other.x - one.x, other.y - one.y
    if one.round and other.round:
        return math.hypot(dx, dy) - one.half_x - other.half_x
    box, other = (other, one) if one.round else (one, other)
    cos, sin = math.cos(box.yaw), math.sin(box.yaw)
    dx, dy = cos * dx + sin * dy, cos * dy - sin * dx
    if other.round:
        return _point_gap(dx, dy, box.half_x, box.half_y) - other.half_x
    turn = other.yaw - box.yaw
    return _box_gap(dx, dy, box.half_x, box.half_y, math.cos(turn), math.sin(turn), other.half_x, other.half_y)


@kernel
def tool_gap(parts: np.ndarray, tool: Record, body: Record) -> float:
    nearest = FAR
    cos, sin = math.cos(body.yaw), math.sin(body.yaw)
    for part in parts:
        if part.bottom < body.top:
            nearest = min(nearest, _aligned_gap(part, tool.x, tool.y, body, cos, sin))
    return nearest


@kernel
def obstacle_gap(scene: Record, parts: np.ndarray) -> float:
    """From the obstacles to the nearest thing that moves: tool, object or distractor."""
    nearest = FAR
    for i in range(scene.obstacle_count):
        obstacle = scene.obstacles[i]
        nearest = min(nearest, tool_gap(parts, scene.tool, obstacle), gap(scene.object, obstacle))
        for j in range(scene.distractor_count):
            nearest = min(nearest, gap(scene.distractors[j], obstacle))
    return nearest


@kernel
def obstacle_gaps(scenes: np.ndarray, parts: np.ndarray) -> np.ndarray:
    gaps = np.empty(len(scenes))
    for i in range(len(scenes)):
        gaps[i] = obstacle_gap(scenes[i], parts)
    return gaps


@kernel
def tightest_gaps(scenes: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """The smallest gap between any two things in each scene."""
    gaps = obstacle_gaps(scenes, parts)
    for n in range(len(scenes)):
        scene = scenes[n]
        gaps[n] = min(gaps[n], tool_gap(parts, scene.tool, scene.object))
        for i in range(scene.obstacle_count):
            for j in range(i):
                gaps[n] = min(gaps[n], gap(scene.obstacles[i], scene.obstacles[j]))
        for i in range(scene.distractor_count):
            distractor = scene.distractors[i]
            gaps[n] = min(gaps[n], tool_gap(parts, scene.tool, distractor), gap(scene.object, distractor))
            for j in range(i):
                gaps[n] = min(gaps[n], gap(distractor, scene.distractors[j]))
    return gaps


@kernel
def outline_gaps(bodies: np.ndarray, outline: Record, xs: np.ndarray, ys: np.ndarray, out: np.ndarray) -> None:
    """Fill ``out`` with the gap to the nearest of ``bodies`` if the tool point were at each (xs[i], ys[i])."""
    out[:] = FAR
    for obstacle in bodies:
        cos, sin = math.cos(obstacle.yaw), math.sin(obstacle.yaw)
        x, y, half_x, half_y = obstacle.x - outline.x, obstacle.y - outline.y, outline.half_x, outline.half_y
        other_x, other_y = obstacle.half_x, obstacle.half_y
        if obstacle.round:  # Tested outside the loops, which then vectorise.
            for j in range(len(out)):
                out[j] = min(out[j], _point_gap(x - xs[j], y - ys[j], half_x, half_y) - other_x)
        else:
            for j in range(len(out)):
                out[j] = min(out[j], _box_gap(x - xs[j], y - ys[j], half_x, half_y, cos, sin, other_x, other_y))
