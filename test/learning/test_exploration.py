import numpy as np
import pytest
from samples import scene
from scipy import integrate, special, stats

from baxter_push.envs.rollout import play
from baxter_push.learning.exploration import action_probabilities, exploit_probability, explore, potential
from baxter_push.learning.settings import Exploration
from baxter_push.task.generation import draw_scenes
from baxter_push.task.rules import Outcome

FIELD, OBSTACLES = Exploration(), [[0.01, 0.25, 0], [-0.07, 0.28, 1]]


def reference(x, y):
    """Eq. 13, from SciPy's distributions."""
    return sum(
        stats.norm.pdf(x, a, FIELD.sigma) * stats.skewnorm.pdf(y, FIELD.skew, b, FIELD.sigma) for a, b, _ in OBSTACLES
    )


@pytest.mark.parametrize(("episode", "wanted"), [(0, 0), (200, 0), (1400, 0.25), (5000, 1), (9000, 1)])
def test_three_phases(episode, wanted):
    assert exploit_probability(episode, FIELD) == pytest.approx(wanted)


@pytest.mark.parametrize("tool", [(0.0, 0.2), (0.05, 0.24), (-0.04, 0.3)])
def test_equations_13_to_16_against_numerical_integration(tool):
    def slope(angle, h=1e-6):
        dx, dy = h * np.cos(angle), h * np.sin(angle)
        return (reference(tool[0] + dx, tool[1] + dy) - reference(tool[0] - dx, tool[1] - dy)) / (2 * h)

    deltas = [
        integrate.fixed_quad(slope, *np.radians([middle - 22.5, middle + 22.5]))[0] for middle in (180, 135, 90, 45, 0)
    ]
    scenes = scene(tool=tool, obstacles=OBSTACLES)
    assert potential(scenes, np.array([tool]), FIELD)[0][0] == pytest.approx(reference(*tool), rel=1e-4)
    assert action_probabilities(scenes, FIELD)[0] == pytest.approx(
        special.softmax(-FIELD.gain * np.array(deltas)), abs=1e-4
    )


def test_the_field_is_steeper_on_the_side_the_tool_comes_from():
    points = np.column_stack([np.zeros(200), np.linspace(0.1, 0.45, 200)])
    slopes = potential(np.repeat(scene(obstacles=[[0, 0.25, 0]]), 200), points, FIELD)[1][:, 1]
    assert slopes.max() > -1.03 * slopes.min()


@pytest.mark.parametrize("field", [True, False])
def test_samples_follow_the_probabilities(rng, field):
    scenes = np.repeat(scene(tool=[0, 0.2], obstacles=OBSTACLES), 20_000)
    settings = Exploration(field=field, gain=0.008)  # Strong, to be far from uniform.
    shares = np.bincount(explore(scenes, settings, rng)) / len(scenes)
    assert shares == pytest.approx(action_probabilities(scenes[:1], settings)[0], abs=0.01)
    assert shares[2] < 0.15 if field else shares == pytest.approx([0.2] * 5, abs=0.01)


def test_the_default_field_avoids_some_collisions_and_keeps_most_episodes_on_the_surface(config, rng):
    scenes = draw_scenes(2000, config.task, config.scenes, rng)

    def outcomes(settings):
        return play(lambda running, _: explore(running, settings, rng), scenes, config.world, rng).outcomes

    uniform = outcomes(Exploration(field=False))
    informed = outcomes(Exploration())
    assert np.mean(informed == Outcome.COLLISION) < np.mean(uniform == Outcome.COLLISION) - 0.05
    assert np.mean(informed == Outcome.BOUNDS) < 0.3
