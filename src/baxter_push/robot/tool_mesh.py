"""The fork as one closed surface, for printing.

Manifold and numpy-stl are used directly, since importing trimesh would double the time of ``baxter-push fork``.
"""

from __future__ import annotations

import io

import numpy as np
import stl
from manifold3d import Manifold, OpType

from baxter_push.robot.boxes import corners_of
from baxter_push.task.geometry import Box, Geometry

_MILLIMETRES_PER_METRE = 1000
_DECIMALS = 9  # Of a metre. Faces that are meant to touch must have the very same coordinate, or a crack parts them.
_HEADER_BYTES = 80


class _UndatedMesh(stl.Mesh):
    """The usual header holds the time, so the same shape would never give the same file."""

    def get_header(self, name: bytes | str) -> str:
        return str(name).ljust(_HEADER_BYTES)


def union_triangles(boxes: list[Box]) -> np.ndarray:
    """The surface of the union of ``boxes``.

    Returns:
        Its triangles' corners, shape (n, 3, 3), anticlockwise from outside.
    """
    solids = [Manifold.hull_points(corners_of(box).round(_DECIMALS)) for box in boxes]
    surface = Manifold.batch_boolean(solids, OpType.Add).to_mesh64()
    return np.asarray(surface.vert_properties)[surface.tri_verts]


def binary_stl(triangles: np.ndarray) -> bytes:
    """The contents of an STL file.

    Args:
        triangles: Their corners, shape (n, 3, 3), anticlockwise from outside.
    """
    facets = np.zeros(len(triangles), stl.Mesh.dtype)
    facets["vectors"] = triangles
    mesh = _UndatedMesh(facets)
    mesh.normals = mesh.get_unit_normals()  # Renderers shade by them.
    file = io.BytesIO()
    mesh.save("baxter_push", file, stl.Mode.BINARY, update_normals=False)
    return file.getvalue()


def fork_stl(geometry: Geometry) -> bytes:
    """The fork of that ``geometry`` as an STL file, in millimetres, standing on z = 0."""
    triangles = union_triangles(list(geometry.tool_parts.values()))
    underside = geometry.fork.height[0]
    return binary_stl(_MILLIMETRES_PER_METRE * (triangles - (0, 0, underside)))
