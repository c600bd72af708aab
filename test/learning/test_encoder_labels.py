import numpy as np
import pytest
from samples import scene

from baxter_push.learning.encoder_labels import as_it_appears
from baxter_push.sim_to_real.view_fitting import aligned_projection
from baxter_push.task.camera import projection_of
from baxter_push.task.scene import object_of, target_of, xy


def test_a_shifted_camera_shifts_the_labels(task):
    shifted = projection_of(task.camera.overlaid({"position": (0.03, 0.75, 0.75), "aim": (0.03, 0.25, 0)}))
    assert xy(object_of(as_it_appears(scene(), shifted[None], task)))[0] == pytest.approx([-0.03, 0.1], abs=1e-6)


def test_parallax_does_not_move_the_goal(task):
    apparent = as_it_appears(scene(), aligned_projection(np.array([[0.45, 0.6, 0.7]]), task), task)
    assert xy(target_of(apparent))[0] == pytest.approx([0, 0.4], abs=1e-6)
