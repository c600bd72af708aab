import numpy as np
import pytest

from baxter_push.task import camera
from baxter_push.task.scene import BODY
from baxter_push.task.shapes import gap


def test_the_fork(task):
    spans = {name: np.add(box.centre, np.outer((-0.5, 0.5), box.size)).T for name, box in task.tool_parts.items()}
    assert spans["back"] == pytest.approx(np.array([[-0.035, 0.035], [-0.025, -0.02], [0.005, 0.03]]))
    assert spans["right_prong"] == pytest.approx(np.array([[0.03, 0.035], [-0.02, 0.015], [0.005, 0.03]]))
    assert task.hand_offset == pytest.approx([0, -0.035, 0.14])
    assert task.moves[[0, 2, 3]] == pytest.approx(np.array([[-0.01, 0], [0, 0.01], [0.00707107, 0.00707107]]))


def test_the_camera_faces_the_robot(task):
    half_width = np.hypot(0.5, 0.75) * np.tan(np.radians(18))
    pixels = camera.transform(
        camera.projection_of(task.camera), np.array([[0, 0.25, 0], [half_width, 0.25, 0], [0, 0.4, 0]])
    )
    assert pixels[:2] == pytest.approx(np.array([[63.5, 63.5], [-0.5, 63.5]]))
    assert pixels[2, 1] > 63.5


def test_gaps_are_symmetric_lower_bounds_with_the_right_sign(rng):
    grid = np.stack(np.meshgrid(*[np.linspace(-1, 1, 21)] * 2), axis=-1).reshape(-1, 2)

    def filled(body):
        local = (grid[np.hypot(*grid.T) <= 1] if body["round"] else grid) * (body["half_x"], body["half_y"])
        return (local @ (1, 1j)) * np.exp(1j * body["yaw"]) + body["x"] + 1j * body["y"]

    for _ in range(200):
        pair = np.zeros(2, BODY)
        for name, limits in {
            "x": (0, 0.12),
            "y": (0, 0.12),
            "yaw": (-3, 3),
            "half_x": (0.01, 0.03),
            "half_y": (0.01, 0.03),
        }.items():
            pair[name] = rng.uniform(*limits, 2)
        pair["round"] = rng.random(2) < 0.3
        pair["half_y"] = np.where(pair["round"], pair["half_x"], pair["half_y"])
        nearest, ours = np.abs(filled(pair[0])[:, None] - filled(pair[1])).min(), gap(*pair)
        assert ours == pytest.approx(gap(*pair[::-1]), abs=1e-6)
        assert ours <= nearest + 1e-6 and (ours > 0 or nearest < 0.004)
