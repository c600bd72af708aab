import numpy as np
import pytest
from samples import scene
from simulated_cell import LocalCell

from baxter_push import Agent
from baxter_push.envs.arenas import CellArena
from baxter_push.envs.loop import run_episodes
from baxter_push.envs.players import AgentPlayer
from baxter_push.evaluation.builtin import play_builtin
from baxter_push.evaluation.scenes import scoring_scenes
from baxter_push.evaluation.scores import Score, wilson_interval
from baxter_push.evaluation.simulated import play_simulated
from baxter_push.task.rules import distance_to_goal


@pytest.mark.parametrize(
    ("successes", "trials", "wanted"),
    [(0, 10, (0, 0.277533)), (85, 100, (0.767164, 0.906940)), (1000, 1000, (0.996173, 1))],
)
def test_the_interval_is_wilsons(successes, trials, wanted):
    assert wilson_interval(successes, trials) == pytest.approx(wanted, abs=1e-6)


def test_actions_are_averaged_over_successes():
    score = Score.of([3, 3, 4, "blind"], [40, 50, 150, 2])
    assert (score.success_rate, score.mean_actions) == (0.5, 45)
    assert (score.outcomes["timeout"], score.outcomes["blind"]) == (1, 1)


def play_unwatched(cell, policy, config):
    (episode,) = run_episodes(CellArena(cell), AgentPlayer(Agent(policy)), config.rules)
    return episode


def test_with_no_referee_the_policy_stops_on_the_target(config, shipped):
    cell = LocalCell(config)
    assert play_unwatched(cell, shipped, config).outcome == "success"
    ground_truth = cell.ground_truth()
    assert distance_to_goal(ground_truth.scenes)[0] < 0.02 and not ground_truth.collided


def test_a_blind_policy_waits_100_pictures_and_does_not_move_the_arm(config, shipped):
    cell = LocalCell(config)
    cell.set_scene(scene(object=[2, 0, 0]))
    episode = play_unwatched(cell, shipped, config)
    assert (episode.outcome, episode.actions, episode.waits) == ("blind", [], 100)


def test_a_cell_and_the_batched_simulator_end_alike(config, shipped):
    scenes = scoring_scenes(3, config.world, 5)
    batched = list(play_builtin(Agent(shipped), scenes, config.world, 0))
    in_cell = list(play_simulated(LocalCell(config), Agent(shipped), scenes, config.world))
    assert [episode.outcome for episode in batched + in_cell] == ["success"] * 6
    assert all(episode.said_done for episode in batched + in_cell)
    lengths = np.array([len(episode.actions) for episode in batched + in_cell])
    assert lengths[:3] == pytest.approx(lengths[3:], abs=2)
