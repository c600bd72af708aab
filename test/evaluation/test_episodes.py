import numpy as np
import pytest
from examples import scene
from scipy.stats import binomtest
from simulated_cell import LocalCell

from baxter_push.evaluation.cell_episodes import run_episode
from baxter_push.evaluation.scores import Score, wilson_interval


@pytest.mark.parametrize(("successes", "trials"), [(0, 10), (85, 100), (1000, 1000)])
def test_the_interval_is_wilsons(successes, trials):
    assert wilson_interval(successes, trials) == pytest.approx(
        binomtest(successes, trials).proportion_ci(method="wilson"), abs=1e-6
    )


def test_actions_are_averaged_over_successes():
    score = Score.of([3, 3, 4, "blind"], [40, 50, 150, 2])
    assert (score.success_rate, score.mean_actions, score.outcomes["timeout"], score.outcomes["blind"]) == (
        0.5,
        45,
        1,
        1,
    )


def test_with_no_referee_the_policy_stops_on_the_target(config, shipped):
    cell = LocalCell(config)
    assert run_episode(cell, shipped, config.rules).outcome == "success"
    (cube, target), truth = (cell.table.scenes[name][0] for name in ("object", "target")), cell.ground_truth()
    assert np.hypot(cube["x"] - target["x"], cube["y"] - target["y"]) < 0.02 and not truth.collided


def test_a_blind_policy_does_not_move_the_arm(config, shipped):
    cell = LocalCell(config)
    cell.set_scene(scene(object=[2, 0, 0]))
    assert run_episode(cell, shipped, config.rules)[::2] == ("blind", [])
