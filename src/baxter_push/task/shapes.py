"""Gaps between the footprints of bodies, in metres. A gap is negative where they overlap."""

from __future__ import annotations

import math

import numpy as np

from baxter_push.compiled import f32, inline_kernel, kernel
from baxter_push.task.scene import EMPTY, Record, Role, distractors_in, obstacles_in, solids_in

FAR = 1.0  # The gap, in metres, when there is nothing to measure to.


@inline_kernel
def _box_gap(
    dx: float, dy: float, half_x: float, half_y: float, cos: float, sin: float, other_x: float, other_y: float
) -> float:
    """The widest separation along the four edge normals, with the other box at (dx, dy) turned by (cos, sin).

    It is the true distance when an edge is nearest, and less when two corners are.
    """
    abs_cos = abs(cos)
    abs_sin = abs(sin)
    along_x = abs(dx) - half_x - abs_cos * other_x - abs_sin * other_y
    along_y = abs(dy) - half_y - abs_sin * other_x - abs_cos * other_y
    along_other_x = abs(cos * dx + sin * dy) - other_x - abs_cos * half_x - abs_sin * half_y
    along_other_y = abs(cos * dy - sin * dx) - other_y - abs_sin * half_x - abs_cos * half_y
    return max(max(along_x, along_y), max(along_other_x, along_other_y))


@inline_kernel
def _point_gap(dx: float, dy: float, half_x: float, half_y: float) -> float:
    """From an unturned box to the point at (dx, dy) from its centre."""
    over_x = abs(dx) - half_x
    over_y = abs(dy) - half_y
    zero = f32(0)
    outside = math.sqrt(max(over_x, zero) ** 2 + max(over_y, zero) ** 2)
    inside = min(max(over_x, over_y), zero)
    return outside + inside


@inline_kernel
def into_frame(dx: float, dy: float, cos: float, sin: float) -> tuple[float, float]:
    """A vector as it reads in a turned frame.

    Args:
        dx: Along the table's x.
        dy: Along the table's y.
        cos: Of the frame's yaw.
        sin: Of the frame's yaw.
    """
    return cos * dx + sin * dy, cos * dy - sin * dx


@inline_kernel
def out_of_frame(dx: float, dy: float, cos: float, sin: float) -> tuple[float, float]:
    """A vector in the table frame: the inverse of ``into_frame``.

    Args:
        dx: Along the turned frame's x.
        dy: Along its y.
        cos: Of its yaw.
        sin: Of its yaw.
    """
    return cos * dx - sin * dy, sin * dx + cos * dy


@kernel
def place_fork(parts: np.ndarray, tool: Record, placed: np.ndarray) -> None:
    """Put the fork's parts where the tool's pose has them.

    Args:
        parts: An array of BODY, in the fork's frame.
        tool: A scene's.
        placed: Its first ``len(parts)`` elements are set to the parts in the table frame.
    """
    cos = math.cos(tool.heading)
    sin = math.sin(tool.heading)
    for i in range(len(parts)):
        dx, dy = out_of_frame(parts[i].x, parts[i].y, cos, sin)
        placed[i] = parts[i]
        placed[i].x = tool.x + dx
        placed[i].y = tool.y + dy
        placed[i].yaw = tool.heading


@kernel
def gap(one: Record, other: Record) -> float:
    """The gap between two bodies. It is less than the true distance when two corners are nearest.

    Args:
        one: A BODY.
        other: Another.
    """
    dx = other.x - one.x
    dy = other.y - one.y
    if one.round and other.round:
        return math.hypot(dx, dy) - one.half_x - other.half_x
    box = other if one.round else one
    second = one if one.round else other
    x, y = into_frame(dx, dy, math.cos(box.yaw), math.sin(box.yaw))
    if second.round:
        return _point_gap(x, y, box.half_x, box.half_y) - second.half_x
    turn = second.yaw - box.yaw
    return _box_gap(x, y, box.half_x, box.half_y, math.cos(turn), math.sin(turn), second.half_x, second.half_y)


@kernel
def tool_gap(parts: np.ndarray, tool: Record, body: Record) -> float:
    """The gap between the tool and a body. Parts that pass over the body do not count.

    Args:
        parts: The tool's boxes as an array of BODY, in the fork's frame.
        tool: A scene's.
        body: A BODY.
    """
    x, y = into_frame(body.x - tool.x, body.y - tool.y, math.cos(tool.heading), math.sin(tool.heading))
    cos = math.cos(body.yaw - tool.heading)
    sin = math.sin(body.yaw - tool.heading)
    nearest = FAR
    for part in parts:
        if part.bottom >= body.top:
            continue
        dx = x - part.x
        dy = y - part.y
        if body.round:
            nearest = min(nearest, _point_gap(dx, dy, part.half_x, part.half_y) - body.half_x)
        else:
            nearest = min(nearest, _box_gap(dx, dy, part.half_x, part.half_y, cos, sin, body.half_x, body.half_y))
    return nearest


@kernel
def obstacle_gap(scene: Record, parts: np.ndarray) -> float:
    """The gap from the obstacles to the nearest thing that moves: the tool, an object or a distractor.

    Args:
        scene: One scene.
        parts: The tool's boxes as an array of BODY, in the fork's frame.
    """
    objects = solids_in(scene, Role.OBJECT)
    distractors = distractors_in(scene)
    nearest = FAR
    for obstacle in obstacles_in(scene):
        nearest = min(nearest, tool_gap(parts, scene.tool, obstacle))
        for cube in objects:
            nearest = min(nearest, gap(cube, obstacle))
        for cube in distractors:
            nearest = min(nearest, gap(cube, obstacle))
    return nearest


@kernel
def obstacle_gaps(scenes: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """``obstacle_gap`` for each scene.

    Args:
        scenes: Shape (n,).
        parts: The tool's boxes as an array of BODY, in the fork's frame.
    """
    gaps = np.empty(len(scenes))
    for i in range(len(scenes)):
        gaps[i] = obstacle_gap(scenes[i], parts)
    return gaps


@kernel
def tightest_gaps(scenes: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """The smallest gap between any two things in each scene, the tool among them.

    Args:
        scenes: Shape (n,).
        parts: The tool's boxes as an array of BODY, in the fork's frame.
    """
    gaps = np.empty(len(scenes))
    for i, scene in enumerate(scenes):
        nearest = FAR
        for slot, body in enumerate(scene.bodies):
            if body.role == EMPTY:
                break
            nearest = min(nearest, tool_gap(parts, scene.tool, body.solid))
            for earlier in range(slot):
                nearest = min(nearest, gap(scene.bodies[earlier].solid, body.solid))
        gaps[i] = nearest
    return gaps


@kernel
def outline_gaps(bodies: np.ndarray, outline: Record, xs: np.ndarray, ys: np.ndarray, out: np.ndarray) -> None:
    """The gap from an unturned outline to the nearest body, for many places of the tool.

    Args:
        bodies: An array of BODY.
        outline: A BODY, measured from the tool point.
        xs: The tool point's x at each place, float32, shape (m,).
        ys: Its y.
        out: Is filled with the gaps, shape (m,).
    """
    out[:] = FAR
    half_x = outline.half_x
    half_y = outline.half_y
    for body in bodies:
        cos = math.cos(body.yaw)
        sin = math.sin(body.yaw)
        x = body.x - outline.x
        y = body.y - outline.y
        other_x = body.half_x
        other_y = body.half_y
        if body.round:  # Tested outside the loops, which then vectorise.
            for j in range(len(out)):
                out[j] = min(out[j], _point_gap(x - xs[j], y - ys[j], half_x, half_y) - other_x)
        else:
            for j in range(len(out)):
                out[j] = min(out[j], _box_gap(x - xs[j], y - ys[j], half_x, half_y, cos, sin, other_x, other_y))
