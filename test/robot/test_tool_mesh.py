import io
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import stl
from manifold3d import Manifold, Mesh
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from baxter_push.robot.tool_mesh import fork_stl, union_triangles

MODEL = Path(__file__).parents[2] / "models/fork.stl"
VOLUME = (0.07 + 2 * 0.035) * 0.005 * 0.025 + 0.02**2 * 0.135


def is_closed(triangles):
    edges = Counter((tuple(t[i]), tuple(t[(i + 1) % 3])) for t in triangles for i in range(3))
    return all(count == 1 and edges[end, start] == 1 for (start, end), count in edges.items())


def pieces(triangles):
    points, indices = np.unique(triangles.reshape(-1, 3), axis=0, return_inverse=True)
    starts = indices.reshape(-1, 3)
    ends = np.roll(starts, 1, axis=1)
    edges = coo_matrix((np.ones(starts.size), (starts.ravel(), ends.ravel())), shape=(len(points), len(points)))
    count, _ = connected_components(edges, directed=False)
    return count


def volume(triangles):
    return np.linalg.det(triangles).sum() / 6


def solid(content):
    triangles = stl.Mesh.from_file("", fh=io.BytesIO(content)).vectors
    points, indices = np.unique(triangles.reshape(-1, 3), axis=0, return_inverse=True)
    return Manifold(Mesh(points, indices.reshape(-1, 3).astype(np.uint32)))


def test_the_fork_is_one_closed_surface_of_the_right_volume(task):
    triangles = union_triangles(list(task.tool_parts.values()))
    assert is_closed(triangles) and pieces(triangles) == 1
    assert volume(triangles) == pytest.approx(VOLUME)


def test_rounding_never_parts_a_fork_of_other_sizes(task, rng):
    for _ in range(50):
        fork = {"pocket": rng.uniform(0.051, 0.08), "wall": rng.uniform(0.002, 0.01), "stem": rng.uniform(0.01, 0.1)}
        boxes = list(task.overlaid({"cube": rng.uniform(0.02, 0.05), "fork": fork}).tool_parts.values())
        triangles = union_triangles(boxes)
        assert is_closed(triangles) and pieces(triangles) == 1
        assert volume(triangles) == pytest.approx(sum(np.prod(box.size) for box in boxes), rel=1e-5)


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="the Manifold that made the model has no build for this Python")
def test_the_shipped_model_is_the_default_geometry(task):
    assert MODEL.read_bytes() == fork_stl(task)


def test_any_release_of_manifold_makes_the_shipped_solid(task):
    """Releases of Manifold cut the same solid into different triangles, so the solids are compared."""
    shipped = solid(MODEL.read_bytes())
    made = solid(fork_stl(task))
    assert shipped.volume() == pytest.approx(VOLUME * 1000**3)
    assert (shipped - made).volume() + (made - shipped).volume() < 1e-3  # Cubic millimetres.


def test_the_shipped_model_is_in_millimetres_and_stands_on_the_bed():
    mesh = stl.Mesh.from_file(str(MODEL), calculate_normals=False)
    assert is_closed(mesh.vectors) and pieces(mesh.vectors) == 1
    assert volume(mesh.vectors) == pytest.approx(VOLUME * 1000**3)
    assert mesh.vectors[..., 2].min() == 0
    assert np.linalg.norm(mesh.normals, axis=1) == pytest.approx(1)
