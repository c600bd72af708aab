"""Baxter's meshes, thinned so that a software renderer can draw them fast. They are made once, and cached."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path

import numpy as np

from baxter_push.files import cache_folder, write_atomically
from baxter_push.robot.tool_mesh import binary_stl

_TRIANGLES = 1200  # For each mesh; at 128 pixels the full ones look the same.
_WELD = 0.0002


def thinned(mesh: Path) -> list[tuple[Path, list[float]]]:
    """An STL file and a colour for each material of a Collada mesh."""
    folder = cache_folder() / "meshes" / hashlib.sha256(mesh.read_bytes() + b"%d" % _TRIANGLES).hexdigest()[:16]
    index = folder / "colours.json"
    if not index.exists():
        parts = _by_colour(mesh)
        total = sum(len(triangles) for triangles in parts.values())
        for i, triangles in enumerate(parts.values()):
            wanted = max(60, _TRIANGLES * len(triangles) // total)
            write_atomically(folder / f"{i}.stl", binary_stl(_thin(triangles, wanted)))
        write_atomically(index, json.dumps(list(parts)))
    return [(folder / f"{i}.stl", colour) for i, colour in enumerate(json.loads(index.read_text()))]


def _by_colour(mesh: Path) -> dict[tuple[float, ...], np.ndarray]:
    import collada

    document = collada.Collada(str(mesh), ignore=[collada.common.DaeBrokenRefError])
    parts: dict[tuple[float, ...], list[np.ndarray]] = {}
    for geometry in document.scene.objects("geometry"):
        for primitive in geometry.primitives():
            diffuse = primitive.material.effect.diffuse if primitive.material else None
            colour = tuple(round(float(v), 2) for v in diffuse[:3]) if isinstance(diffuse, tuple) else (0.2, 0.2, 0.2)
            faces = primitive.triangleset() if hasattr(primitive, "triangleset") else primitive
            if len(faces) and faces.vertex_index.shape[1] == 3:
                parts.setdefault(colour, []).append(
                    faces.vertex[faces.vertex_index] * (document.assetInfo.unitmeter or 1)
                )
    return {colour: np.concatenate(pieces) for colour, pieces in parts.items()}


def _thin(triangles: np.ndarray, wanted: int) -> np.ndarray:
    import open3d

    corners, indices = np.unique((triangles.reshape(-1, 3) / _WELD).round(), axis=0, return_inverse=True)
    whole = open3d.geometry.TriangleMesh(
        open3d.utility.Vector3dVector(corners.astype(float) * _WELD),
        open3d.utility.Vector3iVector(indices.reshape(-1, 3)),
    )
    thin = whole.remove_degenerate_triangles().simplify_quadric_decimation(wanted)
    return np.asarray(thin.vertices)[np.asarray(thin.triangles)]
