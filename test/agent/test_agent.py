import copy
import pickle

import gymnasium
import numpy as np
import pytest

import baxter_push as bp

BLACK = np.zeros((128, 128, 3), np.uint8)


@pytest.fixture
def agent(shipped):
    return bp.Agent(shipped)


@pytest.fixture
def start():
    picture, info = gymnasium.make("BaxterPush-v0").reset(seed=0)
    return picture, tuple(info["tool"])


def test_it_waits_for_100_pictures_and_a_clear_one_renews_its_patience(agent, start):
    assert {agent.act(BLACK).kind for _ in range(100)} == {"wait"}
    assert agent.act(*start).kind == "push"
    assert {agent.act(BLACK).kind for _ in range(100)} == {"wait"}
    last = agent.act(BLACK)
    assert last.kind == "give_up" and "cannot make out" in last.reason
    agent.reset()
    assert agent.act(BLACK).kind == "wait"


def test_it_gives_up_when_the_arm_moves_and_the_picture_does_not(agent, start):
    picture, (x, y, heading) = start
    kinds = [agent.act(picture, (x, y + 0.01 * step, heading)).kind for step in range(3)]
    assert kinds == ["push", "wait", "give_up"]


def test_it_takes_pictures_as_users_slice_them(agent, start):
    picture, tool = start
    bgr = np.ascontiguousarray(picture[..., ::-1])
    bgr.flags.writeable = False
    assert agent.act(bgr[..., ::-1], list(tool)) == agent.act(picture, np.array(tool))


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda agent: pickle.loads(pickle.dumps(agent))])
def test_it_can_be_copied_after_use(agent, start, duplicate):
    move = agent.act(*start)
    assert duplicate(agent).act(*start) == move


@pytest.mark.parametrize(
    ("picture", "tool", "told"),
    [
        (BLACK / 255, None, "RGB uint8"),
        (BLACK[..., 0], None, "RGB uint8"),
        (BLACK.transpose(2, 0, 1), None, "RGB uint8"),
        (BLACK[:0], None, "RGB uint8"),
        (None, None, "RGB uint8"),
        (BLACK, (0, 0), "heading"),
        (BLACK, (0, np.nan, 0), "finite"),
        (BLACK, (0, 0, np.pi / 2), "open towards"),
    ],
)
def test_bad_input_is_refused_by_name(agent, picture, tool, told):
    with pytest.raises(bp.InputError, match=told):
        agent.act(picture, tool)


def test_goals_and_a_field_of_view_in_radians_are_refused(agent):
    with pytest.raises(bp.InputError, match="no goals"):
        agent.reset(goals=[bp.Goal("purple", (0.05, 0.3), 0.2)])
    with pytest.raises(bp.InputError, match="degrees"):
        bp.Agent.load(field_of_view=0.75)


@pytest.mark.parametrize("size", [128, 256])
def test_a_picture_may_be_a_reversed_or_read_only_view(shipped, rng, size):
    picture = rng.integers(256, size=(size, size, 3), dtype=np.uint8)
    from_bgr = picture[..., ::-1].copy()[..., ::-1]
    from_bgr.flags.writeable = False
    wanted = shipped.decide(picture).q
    assert bp.Agent(shipped).act(from_bgr).q == pytest.approx(wanted)
    assert shipped.decide_batch(from_bgr[None])[0].q == pytest.approx(wanted, abs=1e-3)
    assert (shipped.aligned(from_bgr[None]) == shipped.aligned(picture[None])).all()
