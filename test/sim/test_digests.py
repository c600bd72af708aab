"""What a seed gives. Published figures and users' runs repeat only while these hold.

The numbers were taken from version 0.1.0. Their tolerances allow for another processor's rounding.
"""

import json

import numpy as np
import pytest

from baxter_push.policy.description import describe
from baxter_push.sim.appearance import draw_appearances
from baxter_push.sim.renderer import Renderer
from baxter_push.sim.settings import Randomisation, WorldSettings
from baxter_push.sim.simulator import Simulator
from baxter_push.task.scene_files import scene_to_json

EPISODES = 64
SCENES = {"obstacles": (0, 5), "long_share": 0.2, "round_share": 0.2, "distractors": 2, "distractor_share": 0.5}
WORLD = WorldSettings.parse({"scenes": SCENES, "reward": {"route": 0.2, "clearance_cost": 0.1}}, "test")
WILD = Randomisation(variety=1.0, camera_shift=0.04, camera_roll=3.0, camera_zoom=0.05, parallax=0.12)


def digest(values):
    """Four random projections. Each changes by about the root mean square of a change to the values."""
    values = np.ravel(values)
    signs = np.where(np.random.default_rng(0).random((4, len(values))) < 0.5, -1.0, 1.0)
    return signs @ values / np.sqrt(len(values))


def numbers_in(scenes):
    numbers = []
    for scene in scenes:
        json.loads(scene_to_json(scene), parse_float=lambda text: numbers.append(float(text)))
    return numbers


@pytest.fixture
def simulator(rng):
    return Simulator(WORLD, EPISODES, rng)


def test_scenes(simulator):
    assert digest(numbers_in(simulator.scenes)) == pytest.approx(
        [0.3179386, -0.3988717, -0.8737401, 0.538153], abs=1e-5
    )


def test_descriptions(simulator):
    assert digest(describe(simulator.scenes, WORLD.task)) == pytest.approx(
        [-0.0282248, -0.7657745, 0.1318445, -0.0855784], abs=1e-5
    )


def test_physics_and_rewards(simulator, rng):
    actions = rng.choice(5, (20, EPISODES), p=[0.1, 0.15, 0.5, 0.15, 0.1])
    rewards = [simulator.step(each).rewards for each in actions]
    assert digest(numbers_in(simulator.scenes)) == pytest.approx(
        [0.2069176, -0.5139954, -0.9240933, 0.3376086], abs=5e-4
    )
    assert digest(rewards) == pytest.approx([2.284975, 0.090379, -0.730031, 0.656605], abs=2e-3)


def test_pictures(simulator, rng):
    pictures = Renderer(WORLD.task).render(simulator.scenes, draw_appearances(EPISODES, WORLD.task, WILD, rng))
    assert digest(pictures) == pytest.approx([190.16, -80.10, 40.81, -122.41], abs=0.5)
