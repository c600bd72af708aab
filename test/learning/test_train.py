"""``train`` as it is called from Python."""

import json
import os
import signal

import numpy as np
import pytest
import torch
from samples import FIXTURES, TINY_TRAINING
from simulated_cell import LocalCell

from baxter_push.config import load_config
from baxter_push.errors import InputError
from baxter_push.learning import training
from baxter_push.learning.checkpoints import load_checkpoint
from baxter_push.learning.training import train
from baxter_push.policy.policy import SHIPPED, Policy

USUAL_NETWORK = {"network": load_config().network.model_dump()}


def tiny(*changes):
    return load_config(None, [*TINY_TRAINING, "distillation.updates=16", *changes], "fast")


def weights(folder):
    return torch.cat([p.flatten() for p in Policy.load(folder / "policy.safetensors").network.parameters()])


def interrupt(_):
    raise KeyboardInterrupt


def no_reward(before, after, outcome):
    return 0.0


def other_reward(before, after, outcome):
    return 1.0


class Reward:
    """A reward for lasting. It does ``deed`` in the middle of the second round."""

    def __init__(self, deed=None):
        self.deed = deed
        self.calls = 0

    def __call__(self, before, after, outcome):
        self.calls += 1
        if self.calls == 300 and self.deed:
            self.deed()
        return float(outcome == "running")


def test_it_leaves_a_scored_policy_and_changes_no_global_state(tmp_path):
    def global_state():
        return (
            torch.get_rng_state().tolist(),
            np.random.get_state()[1].tolist(),
            torch.backends.cudnn.deterministic,
            torch.get_num_threads(),
            signal.getsignal(signal.SIGINT),
            signal.getsignal(signal.SIGTERM),
            dict(os.environ),
        )

    torch.optim.Adam([torch.zeros(1)])  # With its first optimiser, torch sets an environment variable for itself.
    before = global_state()
    seen = []
    score = train(
        str(tmp_path),
        tiny().overlaid(USUAL_NETWORK),
        policy=SHIPPED,
        progress=lambda progress: seen.append(global_state()),
    )
    assert len(seen) == 4 and all(state == before for state in [*seen, global_state()])
    assert json.loads((tmp_path / "score.json").read_text())["episodes"] == score.episodes == 2
    assert Policy.load(tmp_path / "policy.safetensors").info.command == "baxter_push.train()"


@pytest.mark.parametrize(("arguments", "recipe"), [({}, "fast"), ({"network": torch.nn.Identity}, "paper")])
def test_the_default_recipe(tmp_path, monkeypatch, arguments, recipe):
    def open_run(config, *_, **__):
        raise SystemExit(config)

    monkeypatch.setattr(training, "open_run", open_run)
    with pytest.raises(SystemExit) as stopped:
        train(tmp_path, **arguments)
    assert stopped.value.code == load_config(recipe=recipe)


def test_a_network_section_that_the_starting_policy_would_override_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"network\.channels is 20"):
        train(tmp_path, tiny(), policy=SHIPPED)


def test_the_paper_policy_is_started_from_by_name(tmp_path):
    runs = []
    config = load_config(None, TINY_TRAINING, "paper").overlaid(USUAL_NETWORK)
    assert train(tmp_path, config, policy="paper", on_start=lambda run: (runs.append(run), run.stop())) is None
    assert runs[0].recipe.network.architecture == load_config(recipe="paper").network


@pytest.fixture
def ctrl_c_is_heard():
    """A shell's background job starts with it ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_in_the_middle_of_a_round_saves_and_the_same_call_resumes(tmp_path, ctrl_c_is_heard):
    train(tmp_path / "whole", tiny(), reward=Reward())
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "broken", tiny(), reward=Reward(lambda: os.kill(os.getpid(), signal.SIGINT)))
    assert load_checkpoint(tmp_path / "broken/checkpoint.safetensors")["history"][-1]["done"] == 512
    train(tmp_path / "broken", tiny(), reward=Reward())
    assert torch.equal(weights(tmp_path / "whole"), weights(tmp_path / "broken"))


def test_half_a_round_is_never_saved(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, tiny(), reward=Reward(lambda: interrupt(None)))
    assert not (tmp_path / "checkpoint.safetensors").exists()


def test_your_own_reward_is_what_is_learned(tmp_path):
    train(tmp_path, tiny(), reward=no_reward)
    history = json.loads((tmp_path / "history.json").read_text())
    last = [row for row in history if row["stage"] == "dqn"][-1]
    assert last["loss"] == last["start_value"] == 0


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        (no_reward, other_reward, r"reward is .*\.no_reward, not .*\.other_reward"),
        (no_reward, None, r"reward is .*\.no_reward, not none"),
        (None, no_reward, r"reward is none, not .*\.no_reward"),
    ],
)
def test_a_run_does_not_resume_under_another_reward(tmp_path, first, second, message):
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, tiny(), reward=first, progress=interrupt)
    with pytest.raises(InputError, match=message):
        train(tmp_path, tiny(), reward=second)


def test_it_learns_in_a_cell_with_your_own_reward(tmp_path):
    changes = ["dqn.steps=16", "dqn.replay=200", "validations=1", "validation_episodes=1", "score_episodes=1"]
    config = load_config(None, [*changes, "rules.max_actions=4"], "fast", in_cell=True)
    reward = Reward()
    train(tmp_path, config, reward=reward, cell=LocalCell(config), cell_name="local")
    assert reward.calls == 16
    assert json.loads((tmp_path / "score.json").read_text())["cell"] == "local"


def test_a_config_that_is_not_one_is_refused(tmp_path):
    with pytest.raises(InputError, match="load_config, got a str"):
        train(tmp_path, "fast")


def test_a_version_1_run_folders_config_loads():
    config = load_config(FIXTURES / "config-1.yaml")
    assert (config.seed, config.dqn.steps, config.dqn.observe, config.network.hidden) == (7, 768, "state", 24)
    assert config.practice_world.rules.success_radius == 0.014
