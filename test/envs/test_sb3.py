import gymnasium
import numpy as np
import pytest
from samples import LINE

import baxter_push as bp
from baxter_push.task.geometry import FORWARD, LEFT

sb3 = pytest.importorskip("stable_baselines3", reason="the bench extra is not installed")


def test_it_answers_as_their_own_wrapper_does():
    from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor

    options = {"obs_type": "state", "rules": {"max_actions": 20}}
    ours = bp.make_sb3_env(2, **options)
    theirs = VecMonitor(DummyVecEnv([lambda: gymnasium.make("BaxterPush-v0", **options)] * 2))
    for envs in (ours, theirs):
        envs.set_options({"scene": LINE})
    assert np.array_equal(ours.reset(), theirs.reset())
    running = [0, 1]
    endings = []
    while running:
        answers = [envs.step(np.array([LEFT, FORWARD])) for envs in (ours, theirs)]
        for row in list(running):
            (_, reward, done, info), (_, wanted_reward, wanted_done, wanted) = (
                [part[row] for part in answer] for answer in answers
            )
            assert (reward, done, info.keys()) == (wanted_reward, wanted_done, wanted.keys())
            if done:
                assert np.array_equal(info["terminal_observation"], wanted["terminal_observation"])
                assert info["episode"]["l"] == wanted["episode"]["l"]
                endings.append((info["outcome"], info["TimeLimit.truncated"]))
                running.remove(row)
    assert endings == [("bounds", False), ("timeout", True)]


def test_a_seed_repeats():
    first, again, other = (bp.make_sb3_env(3, seed).reset() for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


def test_a_picture_policy_trains_on_it_and_is_scored():
    envs = bp.make_sb3_env(2, rules={"max_actions": 5}, render_mode="rgb_array")
    model = sb3.PPO("CnnPolicy", envs, n_steps=8, batch_size=16, n_epochs=1, seed=0).learn(16)

    class Trained:
        def reset(self):
            pass

        def act(self, picture, tool):
            return model.predict(picture, deterministic=True)[0]

    score = bp.evaluate(Trained(), bp.load_config(rules={"max_actions": 5}), episodes=2)
    assert (score.outcomes["timeout"], score.scored_by, len(model.ep_info_buffer)) == (2, "referee", 2)
    assert envs.get_images()[1].shape == (128, 128, 3)
