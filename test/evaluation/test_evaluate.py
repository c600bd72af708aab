"""Scoring as on a robot, with our agent and with other people's."""

import csv
import json
import types

import numpy as np
import pytest
import torch
from samples import LINE

import baxter_push as bp
from baxter_push.task.geometry import FORWARD, LEFT

CLEAR = {**LINE, "obstacles": []}
BLOCKED = {**LINE, "obstacles": [[0, 0.25, 0]]}
TO_TARGET = 35  # Pushes straight on, in those scenes.


class Scripted:
    """Gives these answers in each episode, and then the last one again and again."""

    def __init__(self, *answers):
        self.answers = answers
        self.resets = 0

    def reset(self):
        self.resets += 1
        self.seen = []

    def act(self, picture, tool):
        self.seen.append((picture, tool))
        return self.answers[min(len(self.seen), len(self.answers)) - 1]


def straight(pushes, then="done"):
    return Scripted(*[bp.Move("push", FORWARD)] * pushes, bp.Move(then))


@pytest.mark.parametrize(
    ("agent", "line", "outcome", "false_claims", "harm"),
    [
        (straight(TO_TARGET), CLEAR, "success", 0, 0),
        (straight(0), CLEAR, "missed", 1, 0),
        (straight(TO_TARGET - 1), CLEAR, "missed", 1, 0),
        (straight(TO_TARGET + 5), CLEAR, "missed", 1, 0),
        (straight(TO_TARGET), BLOCKED, "collision", 1, 1),
        (straight(TO_TARGET, "give_up"), BLOCKED, "collision", 0, 1),
        (straight(TO_TARGET, "give_up"), CLEAR, "gave_up", 0, 0),
        (Scripted(bp.Move("push", FORWARD)), CLEAR, "bounds", 0, 1),
        (Scripted(bp.Move("wait")), CLEAR, "timeout", 0, 0),
    ],
)
def test_the_agent_ends_the_episode_and_is_held_to_its_word(agent, line, outcome, false_claims, harm):
    score = bp.evaluate(agent, scenes=[line])
    assert (score.outcomes[outcome], score.false_claims, score.harm_rate) == (1, false_claims, harm)
    assert score.scored_by == "agent"


def test_it_may_say_done_after_the_last_action_that_is_allowed():
    def outcome(most):
        score = bp.evaluate(straight(TO_TARGET), bp.load_config(rules={"max_actions": most}), scenes=[CLEAR])
        return max(score.outcomes, key=score.outcomes.get)

    assert (outcome(TO_TARGET), outcome(TO_TARGET - 1)) == ("success", "timeout")


def test_a_wait_is_no_action_and_moves_nothing():
    agent = Scripted(*[bp.Move("wait")] * 200, *straight(TO_TARGET).answers)
    score = bp.evaluate(agent, bp.load_config(physics={"move_noise": 1e-4}), scenes=[CLEAR])
    assert (score.success_rate, score.mean_actions) == (1, TO_TARGET)
    assert {tool for _, tool in agent.seen[:201]} == {agent.seen[0][1]}


@pytest.mark.parametrize("action", [FORWARD, np.int64(FORWARD), np.array([FORWARD]), torch.tensor(FORWARD)], ids=repr)
def test_bare_actions_are_scored_by_the_referee_and_the_score_says_so(action):
    agent = Scripted(action)
    score = bp.evaluate(agent, scenes=[CLEAR, BLOCKED])
    assert (score.outcomes["success"], score.outcomes["collision"], score.false_claims) == (1, 1, 0)
    assert (score.scored_by, agent.resets) == ("referee", 2) and "by a referee" in str(score)


def test_an_agent_is_shown_the_picture_and_the_tools_pose():
    agent = Scripted(types.SimpleNamespace(kind="push", action=LEFT), types.SimpleNamespace(kind="done"))
    bp.evaluate(agent, scenes=[CLEAR])
    (picture, before), (_, after) = agent.seen
    assert (picture.shape, picture.dtype) == ((128, 128, 3), np.uint8)
    assert before == pytest.approx((*LINE["tool"], 0)) and np.subtract(after, before) == pytest.approx([-0.01, 0, 0])


def test_a_referee_can_be_asked_for():
    score = bp.evaluate(Scripted(bp.Move("push", FORWARD)), scenes=[CLEAR], referee=True)
    assert (score.success_rate, score.mean_actions, score.scored_by) == (1, TO_TARGET, "referee")


def test_a_subclass_of_ours_has_its_own_act_called(shipped):
    class Hasty(bp.Agent):
        def act(self, picture, tool=None):
            return bp.Move("done")

    assert bp.evaluate(Hasty(shipped), episodes=2).false_claims == 2


def test_ours_plays_alike_in_a_batch_and_one_at_a_time(shipped):
    agent = bp.Agent(shipped)
    wrapped = types.SimpleNamespace(reset=agent.reset, act=agent.act)
    batched = bp.evaluate(agent, scenes="obstacles-3", episodes=8)
    assert batched == bp.evaluate(wrapped, scenes="obstacles-3", episodes=8) and batched.success_rate == 1


def test_a_smaller_success_radius_reaches_the_agents_stop(shipped):
    score = bp.evaluate(shipped, bp.load_config(rules={"success_radius": 0.01}), episodes=30)
    assert score.false_claims <= 1 and score.success_rate > 0.8


def test_out_has_a_row_for_each_episode_and_is_never_overwritten(shipped, tmp_path):
    policy = tmp_path / "=SUM(1).safetensors"
    shipped.save(policy)
    out = tmp_path / "scores"
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path)
        score = bp.evaluate(policy.name, bp.load_config(seed=9), episodes=3, out=out)
    before = (out / "episodes.csv").read_text()
    rows = list(csv.DictReader(before.splitlines()))
    assert [(row["episode"], row["outcome"], row["seed"]) for row in rows] == [(n, "success", "9") for n in "012"]
    assert {(row["policy"], row["version"]) for row in rows} == {("'=SUM(1).safetensors", bp.__version__)}
    assert np.mean([int(row["actions"]) for row in rows]) == score.mean_actions
    assert json.loads((out / "score.json").read_text())["false_claims"] == 0
    assert bp.load_config(out / "config.yaml").seed == 9
    with pytest.raises(bp.InputError, match="already exists"):
        bp.evaluate(shipped, episodes=1, out=out)
    assert (out / "episodes.csv").read_text() == before


def test_finished_episodes_are_kept_when_an_agent_crashes(tmp_path):
    class Fragile(Scripted):
        def act(self, picture, tool):
            return 1 // (3 - self.resets) * 0 + FORWARD

    with pytest.raises(ZeroDivisionError):
        bp.evaluate(Fragile(), scenes=[CLEAR] * 4, out=tmp_path)
    assert len((tmp_path / "episodes.csv").read_text().splitlines()) == 1 + 2
    assert not (tmp_path / "score.json").exists()


def test_failures_of_an_outside_agent_are_recorded(tmp_path):
    bp.evaluate(Scripted(FORWARD), scenes=[CLEAR, BLOCKED], failures=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["episode_0001_collision.gif"]


@pytest.mark.parametrize(
    ("agent", "arguments", "told"),
    [
        (object(), {}, "has no reset"),
        (Scripted, {}, "pass an instance"),
        (types.SimpleNamespace(reset=lambda: None, act=lambda picture: 0), {}, r"act\(picture, tool\)"),
        (Scripted(5), {}, "integer action from 0 to 4"),
        (Scripted(1.0), {}, "integer action"),
        (Scripted(True), {}, "integer action"),
        (Scripted(None), {}, "integer action"),
        (Scripted(types.SimpleNamespace(kind="jump")), {}, "kind is one of"),
        (Scripted(bp.Move("lift", pose=(0, 0, 0))), {}, "only pushes"),
        (Scripted(0), {"episodes": 0}, "episodes is a whole number"),
        (Scripted(0), {"scenes": [CLEAR], "episodes": 2}, "has 1 scenes"),
        (Scripted(0), {"scenes": CLEAR}, "a list of"),
        (Scripted(0), {"config": {"seed": 1}}, "load_config"),
        (Scripted(0), {"cell": "gazeebo"}, "cell is builtin"),
        (Scripted(0), {"config": bp.load_config(cell={"lab": "distinct"})}, "cell.lab"),
        (Scripted(0), {"cell": "gazebo", "config": bp.load_config(look={"variety": 1})}, "look is set"),
        (Scripted(0), {"cell": "rehearsal", "scenes": [CLEAR]}, "operator lays out"),
        (Scripted(0), {"cell": "rehearsal", "referee": True}, "no referee"),
        (Scripted(0), {"operator": object()}, "for a real arm"),
        (None, {"config": bp.load_config(task={"step": 0.02})}, "another geometry"),
    ],
)
def test_what_cannot_be_used_is_refused_by_name(agent, arguments, told):
    with pytest.raises(bp.InputError, match=told):
        bp.evaluate(agent, **{"episodes": 1, **arguments})
