from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from baxter_push.robot.tool_mesh import fork_stl, union_triangles


def test_the_fork_is_one_closed_surface_of_the_right_volume(task):
    triangles = union_triangles(list(task.tool_parts.values()))
    edges = Counter((tuple(t[i]), tuple(t[(i + 1) % 3])) for t in triangles for i in range(3))
    assert all(count == 1 and edges[end, start] == 1 for (start, end), count in edges.items())
    assert np.linalg.det(triangles).sum() / 6 == pytest.approx((0.07 + 2 * 0.035) * 0.005 * 0.025 + 0.02**2 * 0.135)


def test_the_shipped_model_is_the_default_geometry(task):
    assert (Path(__file__).parents[2] / "models/fork.stl").read_bytes() == fork_stl(task)
