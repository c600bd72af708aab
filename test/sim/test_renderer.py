import numpy as np
import pytest
from samples import scene

from baxter_push.sim.appearance import draw_appearances, plain_appearance
from baxter_push.sim.renderer import Renderer
from baxter_push.sim.settings import FULL_RANDOMISATION, Randomisation
from baxter_push.task import camera
from baxter_push.task.generation import SceneSettings, draw_scenes


def test_things_are_drawn_where_the_camera_puts_them(task, rng):
    scenes = scene(object=[0.08, 0.15, 0.3], obstacles=[[-0.1, 0.25, 0.5], {"pose": [0.1, 0.3, 0], "diameter": 0.04}])
    for appearance in draw_appearances(10, task, Randomisation(camera_shift=0.04, camera_roll=3), rng)[:, None]:
        picture = Renderer(task).render(scenes, appearance)[0]
        points = np.array([[0.08, 0.15, 0.04], [-0.1, 0.25, 0.04], [0.1, 0.3, 0.04], [0, 0.4, 0]])
        columns, rows = camera.transform(appearance["projection"][0], points).round().astype(int).T
        assert picture[rows, columns].argmax(axis=1).tolist() == [2, 0, 0, 1]


def test_edges_carry_position_below_a_pixel(task):
    xs = np.linspace(0, 0.004, 5)
    pictures = (
        Renderer(task)
        .render(np.concatenate([scene(target=[x, 0.4]) for x in xs]), plain_appearance(task))
        .astype(float)
    )
    green = (pictures[:, 80:, :, 1] - pictures[:, 80:, :, 0]).sum(axis=1)
    expected = camera.transform(camera.projection_of(task.camera), np.array([[x, 0.4, 0] for x in xs]))[:, 0]
    assert green @ np.arange(128) / green.sum(axis=1) == pytest.approx(expected, abs=0.05)


def test_the_arm_is_in_view_and_things_cast_shadows(task):
    lit, flat = plain_appearance(task), plain_appearance(task)
    flat["shadow"] = 0
    with_shadows, without = (Renderer(task).render(scene(tool=[0, 0.3]), look)[0].astype(int) for look in (lit, flat))
    assert (without[:30].max(axis=2) < 60).mean() > 0.1
    assert (with_shadows <= without).all() and (with_shadows < without - 10).mean() > 0.02


def test_with_one_lamp_shadows_are_no_darker_where_they_overlap(task):
    looks = np.repeat(plain_appearance(task), 3)
    looks["shadow"] = (0, 0.5, 0.5)
    looks["one_lamp"] = (0, 0, 1)
    unshaded, overlapping, merged = Renderer(task).render(np.repeat(scene(tool=[0.1, 0.4]), 3), looks) + 1.0
    assert (overlapping / unshaded).min() < 0.3
    assert (merged / unshaded).min() == pytest.approx(0.5, abs=0.02)


def test_a_picture_depends_on_nothing_but_its_scene_and_appearance(task, rng):
    scenes = draw_scenes(64, task, SceneSettings(obstacles=(0, 5), round_share=0.3), rng)
    looks, renderer = draw_appearances(64, task, FULL_RANDOMISATION, rng), Renderer(task)
    batch = renderer.render(scenes, looks)
    assert all((renderer.render(scenes[[i]], looks[[i]])[0] == batch[i]).all() for i in range(0, 64, 7))
    assert batch.reshape(64, -1, 3).mean(axis=1).std(axis=0).min() > 20
