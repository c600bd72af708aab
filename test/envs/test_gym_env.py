import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from samples import LINE

from baxter_push.errors import InputError

LOOKS = [{}, {"look": {"variety": 1, "camera_shift": 0.03}, "physics": {"move_noise": 0.002}}]


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("sections", LOOKS)
def test_gymnasiums_checker(sections):
    check_env(gymnasium.make("BaxterPush-v0", render_mode="rgb_array", **sections).unwrapped)


@pytest.mark.parametrize("mode", ["vector_entry_point", "sync"])
@pytest.mark.parametrize("sections", LOOKS)
def test_the_vector_contract(mode, sections):
    one, other = (gymnasium.make_vec("BaxterPush-v0", 4, mode, **sections) for _ in range(2))
    assert (one.reset(seed=3)[0] == other.reset(seed=3)[0]).all()
    ended, endings = np.zeros(4, bool), 0
    for _ in range(45):
        pictures, rewards, terminated, truncated, info = one.step(np.zeros(4, int))
        assert pictures in one.observation_space and (pictures == other.step(np.zeros(4, int))[0]).all()
        assert not rewards[ended].any() and not (terminated | truncated)[ended].any()
        ended = terminated | truncated
        assert set(info["outcome"][ended] if ended.any() else []) <= {"bounds"}
        endings += ended.sum()
    assert endings >= 8


def test_an_episode_from_a_given_scene():
    env = gymnasium.make("BaxterPush-v0")
    env.reset(options={"scene": LINE})
    steps = [env.step(2) for _ in range(35)]
    assert [step[2] for step in steps].index(True) == 34
    assert (steps[-1][4]["outcome"], steps[-1][4]["is_success"]) == ("success", True)
    assert set(steps[-1][4]) == {"outcome", "is_success", "tool", "object", "target", "obstacles", "obstacle_count"}
    env.reset()
    for action in (5, -1, 1.5):
        with pytest.raises(InputError, match="integer actions"):
            env.unwrapped.step(action)
