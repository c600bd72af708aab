"""A run through a cell learns, is validated and is scored there."""

import json

import numpy as np
import pytest
from simulated_cell import LocalCell

import baxter_push as bp
from baxter_push.config import load_config
from baxter_push.envs.cell_world import CellWorld
from baxter_push.policy.policy import SHIPPED
from baxter_push.sim.simulator import Simulator
from baxter_push.task.generation import draw_scenes
from baxter_push.task.geometry import FORWARD

_TINY = ("dqn.steps=16", "dqn.replay=200", "validations=1", "validation_episodes=2", "score_episodes=2")


@pytest.mark.parametrize(("camera", "wanted"), [(np.copy, 1), (np.zeros_like, 0)], ids=["working", "covered"])
def test_validation_and_the_score_come_from_the_cell(tmp_path, monkeypatch, camera, wanted):
    monkeypatch.delattr(Simulator, "step")  # The cell has its own table; nothing else may be stepped.
    config = load_config(assignments=_TINY, recipe="fast", in_cell=True)
    cell = LocalCell(config)
    picture = cell.picture
    monkeypatch.setattr(cell, "picture", lambda: camera(picture()))
    bp.train(tmp_path, config, policy=SHIPPED, cell=cell, cell_name="local")
    score = json.loads((tmp_path / "score.json").read_text())
    assert (score["cell"], score["episodes"], score["success_rate"]) == ("local", 2, wanted)
    assert json.loads((tmp_path / "history.json").read_text())[-1]["validation"] == wanted


def test_the_running_episode_goes_on_after_other_scenes_are_played(config, shipped, rng):
    cell = LocalCell(config)
    world = CellWorld(cell, np.copy, config.world, rng)
    world.step(np.array([FORWARD]))
    before = world.pictures.copy()
    others = draw_scenes(1, config.task, config.scenes, rng)

    played = world.play(shipped.q_values, others, config.rules.overlaid({"max_actions": 3}))

    assert played.actions.tolist() == [3]
    assert not np.array_equal(world.pictures_of(others), before)
    assert np.array_equal(world.pictures, before)
    assert world.state_dict()["actions"] == 1
