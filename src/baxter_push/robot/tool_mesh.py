"""The fork as one closed surface, for printing."""

from __future__ import annotations

import itertools
import struct

import numpy as np

from baxter_push.task.geometry import Box, Geometry

_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])


def union_triangles(boxes: list[Box]) -> np.ndarray:
    """Outward triangles (n, 3, 3). Space is cut along every face, and the walls between full and empty cells kept."""
    lows, highs = (np.array([np.add(box.centre, np.multiply(sign, box.size)) for box in boxes]) for sign in (-0.5, 0.5))
    cuts = [np.unique(np.concatenate([lows[:, axis], highs[:, axis]]).round(9)) for axis in range(3)]
    middles = np.stack(np.meshgrid(*[(cut[1:] + cut[:-1]) / 2 for cut in cuts], indexing="ij"), axis=-1)[..., None, :]
    full = np.pad(((middles > lows) & (middles < highs)).all(-1).any(-1), 1)
    triangles = []
    for cell, axis, side in itertools.product(np.argwhere(full), range(3), (0, 1)):
        outward, u, v = np.roll(np.eye(3, dtype=int), -axis, axis=0)
        if not full[tuple(cell + (2 * side - 1) * outward)]:
            square = [cell - 1 + side * outward + step for step in (0, u, u + v, v)][:: 2 * side - 1]
            a, b, c, d = ([cut[i] for cut, i in zip(cuts, corner)] for corner in square)
            triangles += [(a, b, c), (a, c, d)]
    return np.array(triangles)


def binary_stl(triangles: np.ndarray) -> bytes:
    facets = np.zeros(len(triangles), _FACET)
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    facets["normal"], facets["corners"] = normals / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-30), triangles
    return struct.pack("<80sI", b"baxter_push", len(facets)) + facets.tobytes()


def fork_stl(geometry: Geometry) -> bytes:
    """In millimetres, standing on z = 0."""
    return binary_stl(1000 * (union_triangles(list(geometry.tool_parts.values())) - (0, 0, geometry.fork.height[0])))
