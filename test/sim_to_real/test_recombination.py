"""A mixture's picture must show the scene that its label was computed for."""

import numpy as np
import pytest
from samples import MOVED_CAMERA, seen_from, write_pairs

from baxter_push.sim_to_real.examples import Examples
from baxter_push.sim_to_real.pairs import read_pairs
from baxter_push.sim_to_real.recombination import FEWEST_EPISODES, Layers, draw_mixtures, mixed_scenes
from baxter_push.task.camera import projection_of, transform
from baxter_push.task.scene import bodies_of, object_of, obstacles_of, xy
from baxter_push.task.shapes import obstacle_gaps


@pytest.fixture(scope="module")
def pairs(tmp_path_factory, shipped, task):
    return read_pairs(write_pairs(tmp_path_factory.mktemp("pairs"), shipped, episodes=12, every=2), task)


def wrong_shares(pictures, expected):
    return (np.abs(pictures.astype(int) - expected).max(axis=3) > 60).mean(axis=(1, 2))


def test_a_mixture_looks_like_a_picture_of_its_scene(pairs, task, rng):
    mixtures = draw_mixtures(pairs, 200, task, rng)
    scenes = mixed_scenes(pairs.scenes, mixtures)
    pictures = Layers(pairs.real, pairs.episodes).mixed(mixtures)
    expected = seen_from(MOVED_CAMERA, scenes)
    assert len(mixtures) > 100 and (obstacle_gaps(scenes, bodies_of(*task.tool_parts.values())) > 0).all()
    assert wrong_shares(pictures, expected).mean() < 0.01

    right = []
    for scene, picture, wanted in zip(scenes, pictures, expected):
        places = np.vstack([xy(object_of(scene)), xy(obstacles_of(scene))])
        tops = np.column_stack([places, np.full(len(places), task.cube)])
        columns, rows = transform(projection_of(MOVED_CAMERA), tops).round().astype(int).T
        right += list(np.abs(picture[rows, columns].astype(int) - wanted[rows, columns]).max(axis=1) < 60)
    assert np.mean(right) > 0.95


def test_episodes_that_cannot_be_taken_apart_are_not_mixed(pairs, task, rng):
    assert not len(draw_mixtures(pairs.where(pairs.episodes < FEWEST_EPISODES - 1), 100, task, rng))
    cut_short = pairs.where((pairs.episodes > 0) | (np.arange(len(pairs.scenes)) < 3))
    mixtures = draw_mixtures(cut_short, 500, task, rng)
    assert cut_short.episodes[mixtures["arm"]].min() == cut_short.episodes[mixtures["layout"]].min() == 1


@pytest.mark.parametrize("twin_tint", [1.0, 0.9], ids=["built-in twin", "another twin"])
def test_each_training_picture_comes_with_its_own_q_values(pairs, shipped, config, rng, twin_tint):
    twins = (pairs.sim * twin_tint).astype(np.uint8)
    settings = config.transfer.overlaid({"shift": 0, "epochs": 2})
    examples = Examples(shipped, pairs._replace(real=twins, sim=twins), settings, rng)
    indices = np.arange(len(twins))
    pictures, targets = examples.draw(indices)
    mixed = (pictures != twins).any(axis=(1, 2, 3))
    assert 0.6 < mixed.mean() < 0.9
    errors = np.abs(shipped.q_values(pictures) - targets)[mixed].mean()
    errors_if_unlabelled = np.abs(shipped.q_values(pictures) - examples.targets)[mixed].mean()
    assert errors < 0.2 * errors_if_unlabelled


def test_with_no_mixtures_and_no_shift_the_pairs_are_used_as_they_are(pairs, shipped, config, rng):
    examples = Examples(shipped, pairs, config.transfer.overlaid({"shift": 0, "mixed_share": 0}), rng)
    pictures, targets = examples.draw(np.array([3, 40]))
    assert (pictures == pairs.real[[3, 40]]).all()
    assert targets == pytest.approx(shipped.q_values(pairs.sim[[3, 40]]), abs=1e-4)
