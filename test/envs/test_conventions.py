"""Gymnasium's conventions for seeding, resetting, copying and worker processes."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from samples import LINE

import baxter_push as bp
from baxter_push.task.geometry import FORWARD, LEFT

ID = "BaxterPush-v0"
NOISY = {"look": {"variety": 1}, "physics": {"move_noise": 0.002}}


def trace(env, steps=40):
    """Always left, which ends an episode in at most 22 steps."""
    seen = []
    for _ in range(steps):
        seen.append(env.step(np.full(env.num_envs, LEFT) if hasattr(env, "num_envs") else LEFT))
        if not hasattr(env, "num_envs") and seen[-1][2]:
            seen.append(env.reset())
    return seen


@pytest.mark.filterwarnings("error::UserWarning")
def test_the_state_observation_passes_the_checker_and_starts_with_the_poses():
    env = gymnasium.make(ID, obs_type="state", render_mode="rgb_array")
    check_env(env.unwrapped)
    state, info = env.reset(options={"scene": LINE})
    assert state[:6] == pytest.approx([*LINE["tool"], *LINE["object"][:2], *LINE["target"]])
    assert info["tool"] == pytest.approx([*LINE["tool"], 0]) and info["object"] == pytest.approx(LINE["object"])
    assert info["obstacles"][: info["obstacle_count"]] == pytest.approx(np.reshape(LINE["obstacles"], (-1, 3)))


def test_a_seed_gives_the_same_episodes_whatever_came_before_or_is_observed():
    used = gymnasium.make(ID, **NOISY)
    used.reset(seed=1)
    trace(used, 7)
    by_state = gymnasium.make(ID, obs_type="state", render_mode="rgb_array", **NOISY)
    fresh = gymnasium.make(ID, **NOISY)
    for env in (used, by_state, fresh):
        env.reset(seed=2)
    by_state.render()
    wanted = trace(fresh)
    assert data_equivalence(trace(used), wanted, exact=True)
    assert data_equivalence([step[1:] for step in trace(by_state)], [step[1:] for step in wanted], exact=True)
    assert fresh.unwrapped.np_random_seed == 2


def test_np_random_is_the_generator_in_use():
    starts = []
    for _ in range(2):
        env = gymnasium.make(ID).unwrapped
        env.reset()
        env.np_random = np.random.default_rng(5)
        starts.append(env.reset())
    assert data_equivalence(*starts, exact=True)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("count", [None, 40])
def test_a_copy_goes_on_as_the_original_does(duplicate, count):
    env = gymnasium.make_vec(ID, count, **NOISY) if count else gymnasium.make(ID, **NOISY)
    env.reset(seed=0)
    trace(env, 3)
    twin = duplicate(env)
    assert data_equivalence(trace(env, 25), trace(twin, 25), exact=True)


@pytest.mark.parametrize("context", ["fork", "spawn"])
def test_worker_processes_match_this_one(context):
    gymnasium.make_vec(ID, 64).reset()  # Starts the renderer's threads, which a fork does not copy.
    here = gymnasium.make_vec(ID, 2, "sync")
    there = gymnasium.make_vec(ID, 2, "async", vector_kwargs={"context": context})
    assert data_equivalence(here.reset(seed=4), there.reset(seed=4), exact=True)
    assert data_equivalence(trace(here, 25), trace(there, 25), exact=True)
    there.close()


def test_a_batch_that_was_used_before_a_fork_still_renders():
    import multiprocessing

    envs = gymnasium.make_vec(ID, 64)
    envs.reset(seed=0)
    worker = multiprocessing.get_context("fork").Process(target=trace, args=(envs, 2), daemon=True)
    worker.start()
    worker.join(60)
    assert worker.exitcode == 0


def test_a_list_of_seeds_starts_each_as_a_single_environment_would():
    pictures, info = gymnasium.make_vec(ID, 3, **NOISY).reset(seed=[7, 8, 7])
    wanted = gymnasium.make(ID, **NOISY).reset(seed=8)[1]
    assert np.array_equal(info["obstacles"][1], wanted["obstacles"])
    assert np.array_equal(info["obstacles"][0], info["obstacles"][2])
    assert not np.array_equal(pictures[0], pictures[1])


def test_same_step_autoreset_keeps_the_final_observation():
    envs = gymnasium.make_vec(ID, 2, obs_type="state", autoreset_mode=AutoresetMode.SAME_STEP)
    envs.reset(seed=0, options={"scene": LINE})
    steps = [envs.step(np.array([LEFT, FORWARD])) for _ in range(20)]
    states, _, terminated, _, info = next(step for step in steps if step[2].any())
    assert terminated.tolist() == info["_final_obs"].tolist() == [True, False]
    assert info["final_obs"][0][0] < -0.15 < -0.07 < states[0, 0] and info["final_info"]["outcome"][0] == "bounds"
    assert envs.metadata["autoreset_mode"] == AutoresetMode.SAME_STEP


def test_with_autoreset_off_only_a_reset_mask_restarts_an_episode():
    envs = gymnasium.make_vec(ID, 2, obs_type="state", autoreset_mode="Disabled")
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.reset(options={"reset_mask": np.array([True, False])})
    envs.reset(seed=0, options={"scene": LINE})
    terminated = np.zeros(2, bool)
    while not terminated.any():
        before, _, terminated, _, _ = envs.step(np.array([LEFT, FORWARD]))
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step(np.zeros(2, int))
    after, _ = envs.reset(options={"reset_mask": terminated})
    assert np.array_equal(before[1], after[1]) and after[0, 0] > -0.07


def test_max_episode_steps_truncates_a_batch_as_it_does_wrapped_environments():
    def truncations(mode):
        envs = gymnasium.make_vec(ID, 2, mode, max_episode_steps=3, obs_type="state")
        envs.reset(seed=0)
        return [step[3].tolist() for step in trace(envs, 8)]

    assert truncations("vector_entry_point") == truncations("sync")


def test_observations_and_infos_are_not_written_over():
    env = gymnasium.make(ID, render_mode="rgb_array")
    first = env.reset(seed=0)
    kept = copy.deepcopy(first)
    env.render()[:] = 0
    assert np.array_equal(env.render(), first[0])
    trace(env, 2)
    assert data_equivalence(first, kept, exact=True)


@pytest.mark.parametrize("count", [None, 3])
def test_a_reward_function_sees_each_real_step_once(count):
    outcomes = []

    def leftwards(before, after, outcome):
        outcomes.append(outcome)
        return 100 * (before["tool"][0] - after["tool"][0])

    env = gymnasium.make_vec(ID, count, reward=leftwards) if count else gymnasium.make(ID, reward=leftwards)
    env.reset(seed=0)
    rewards = np.ravel([step[1] for step in trace(env) if len(step) == 5])
    assert rewards[rewards != 0] == pytest.approx(np.ones(len(outcomes)), abs=1e-4)
    assert set(outcomes) == {"running", "bounds"}


def test_the_reward_section_and_a_configuration_are_used():
    config = bp.load_config(scenes={"obstacles": [4, 4]})
    env = gymnasium.make(ID, config=config, reward={"tool": 0, "target": 0, "step_cost": 0.5})
    assert env.reset(seed=0)[1]["obstacle_count"] == 4 and env.step(LEFT)[1] == -0.5


@pytest.mark.filterwarnings("ignore:.*render_mode")
@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"obs_type": "image"}, "obs_type is pixels or state"),
        ({"render_mode": "ansi"}, "render_mode"),
        ({"secnes": {}}, "did you mean 'scenes'"),
        ({"dqn": {"steps": 1}}, "unknown key 'dqn'"),
        ({"reward": lambda *_: None}, "one finite number"),
        ({"reward": lambda *_: float("nan")}, "one finite number"),
        ({"cell": "gazebo", "physics": {"move_noise": 0.001}}, "move_noise is set"),
        ({"cell": "mujoco"}, "cell is builtin"),
        ({"calibration": "kinect.yaml"}, "for a real arm"),
    ],
)
def test_what_cannot_be_used_is_refused_by_name(options, told):
    with pytest.raises(bp.InputError, match=told):
        env = gymnasium.make(ID, **options)
        env.reset()
        env.step(LEFT)


def test_unknown_reset_options_and_several_of_one_cell_are_refused():
    with pytest.raises(bp.InputError, match="unknown reset option 'target'"):
        gymnasium.make(ID).reset(options={"target": [0, 0.4]})
    with pytest.raises(bp.InputError, match="a cell is one environment"):
        gymnasium.make_vec(ID, 2, cell="gazebo")
