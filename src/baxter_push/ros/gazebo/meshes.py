"""Baxter's meshes, thinned so that a software renderer can draw them fast. They are made once, and cached."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from baxter_push.files import cache_folder, write_atomically
from baxter_push.robot.tool_mesh import binary_stl
from baxter_push.task.palette import UNPAINTED_MESH

_TRIANGLES = 1200  # For each mesh; at 128 pixels the full ones look the same.
_FEWEST_TRIANGLES = 60  # For each of its colours.
_WELD = 0.0002  # Metres. Corners this close together become one.
_COLOUR_DECIMALS = 2  # Materials that agree this far become one.
_DIGEST_LENGTH = 16  # Hexadecimal digits.


def thinned(mesh: Path) -> list[tuple[Path, list[float]]]:
    """An STL file and a colour for each material of a mesh.

    Args:
        mesh: A Collada file.
    """
    digest = hashlib.sha256(mesh.read_bytes() + b"%d" % _TRIANGLES).hexdigest()
    folder = cache_folder() / "meshes" / digest[:_DIGEST_LENGTH]
    index = folder / "colours.json"
    if not index.exists():
        parts = _by_colour(mesh)
        total = sum(len(triangles) for triangles in parts.values())
        for i, triangles in enumerate(parts.values()):
            wanted = max(_FEWEST_TRIANGLES, _TRIANGLES * len(triangles) // total)
            write_atomically(folder / f"{i}.stl", binary_stl(_thin(triangles, wanted)))
        write_atomically(index, json.dumps(list(parts)))
    colours = json.loads(index.read_text())
    return [(folder / f"{i}.stl", colour) for i, colour in enumerate(colours)]


def _by_colour(mesh: Path) -> dict[tuple[float, ...], np.ndarray]:
    """Each colour's triangles, in metres, shape (n, 3, 3)."""
    import collada

    document = collada.Collada(str(mesh), ignore=[collada.common.DaeBrokenRefError])
    metres_per_unit = document.assetInfo.unitmeter or 1
    parts: dict[tuple[float, ...], list[np.ndarray]] = {}
    for geometry in document.scene.objects("geometry"):
        for primitive in geometry.primitives():
            faces = primitive.triangleset() if hasattr(primitive, "triangleset") else primitive
            if len(faces) and faces.vertex_index.shape[1] == 3:
                triangles = faces.vertex[faces.vertex_index] * metres_per_unit
                parts.setdefault(_colour_of(primitive), []).append(triangles)
    return {colour: np.concatenate(pieces) for colour, pieces in parts.items()}


def _colour_of(primitive: Any) -> tuple[float, ...]:
    diffuse = primitive.material.effect.diffuse if primitive.material else None
    if not isinstance(diffuse, tuple):
        return UNPAINTED_MESH
    return tuple(round(float(share), _COLOUR_DECIMALS) for share in diffuse[:3])


def _thin(triangles: np.ndarray, wanted: int) -> np.ndarray:
    import open3d

    corners, indices = np.unique((triangles.reshape(-1, 3) / _WELD).round(), axis=0, return_inverse=True)
    whole = open3d.geometry.TriangleMesh(
        open3d.utility.Vector3dVector(corners.astype(float) * _WELD),
        open3d.utility.Vector3iVector(indices.reshape(-1, 3)),
    )
    thin = whole.remove_degenerate_triangles().simplify_quadric_decimation(wanted)
    return np.asarray(thin.vertices)[np.asarray(thin.triangles)]
