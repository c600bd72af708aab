"""A user's own network under our DQN."""

import numpy as np
import onnxruntime
import pytest
import safetensors.torch
import torch
from samples import TINY_TRAINING
from torch import nn

from baxter_push.config import load_config
from baxter_push.errors import InputError
from baxter_push.learning.q_learning import QLearner
from baxter_push.learning.settings import QLearning
from baxter_push.learning.training import train


class Small(nn.Module):
    def __init__(self, outputs=5, width=4):
        super().__init__()
        self.scale = nn.Parameter(torch.tensor(1.0))
        self.layers = nn.Sequential(
            nn.Conv2d(3, width, 16, 16),
            nn.BatchNorm2d(width),
            nn.ReLU(),
            nn.Flatten(),
            nn.LazyLinear(24),
            nn.BatchNorm1d(24),
            nn.Dropout(0.3),
            nn.Linear(24, outputs),
        )

    def forward(self, pictures):
        assert pictures.dtype == torch.uint8
        return self.scale * self.layers(pictures.permute(0, 3, 1, 2) / 255)


class NotExportable(Small):
    def forward(self, pictures):
        return super().forward(pictures).lgamma()


class FixedBatch(Small):
    def forward(self, pictures):
        return super().forward(pictures).reshape(len(pictures), 5)


def tiny(*changes, recipe="paper"):
    shared = [change for change in TINY_TRAINING if not change.startswith("network")]
    return load_config(None, [*shared, *changes], recipe)


def stop(_):
    raise KeyboardInterrupt


def test_it_leaves_an_onnx_policy_and_weights_that_agree(tmp_path, rng):
    score = train(tmp_path, tiny("dqn.optimiser.bfloat16=true"), network=Small)
    assert score.episodes == 2
    left = {path.name for path in tmp_path.iterdir()}
    assert {"policy.onnx", "weights.safetensors", "score.json", "config.yaml", "curves.png", "tensorboard"} <= left
    assert not {"policy.safetensors", "checkpoint.safetensors"} & left

    session = onnxruntime.InferenceSession(tmp_path / "policy.onnx")
    (image,) = session.get_inputs()
    assert (image.name, image.type, image.shape) == ("image", "tensor(uint8)", ["n", 128, 128, 3])
    assert [(output.name, output.shape) for output in session.get_outputs()] == [("q", ["n", 5])]
    network = Small().eval()
    network.load_state_dict(safetensors.torch.load_file(tmp_path / "weights.safetensors"))
    assert network.scale != 1 and network.layers[1].running_mean.any()
    pictures = rng.integers(0, 256, (7, 128, 128, 3), np.uint8)
    wanted = network(torch.from_numpy(pictures)).detach().numpy()
    assert session.run(None, {"image": pictures})[0] == pytest.approx(wanted, abs=1e-4)

    with pytest.raises(InputError, match="finished"):
        train(tmp_path, tiny(), network=Small)


def test_dropout_and_batch_statistics_repeat_across_stops(tmp_path):
    before = torch.get_rng_state()
    train(tmp_path / "whole", tiny(), network=Small)
    assert torch.equal(torch.get_rng_state(), before)
    for _ in range(2):
        torch.rand(1)
        with pytest.raises(KeyboardInterrupt):
            train(tmp_path / "broken", tiny(), network=Small, progress=stop)
    train(tmp_path / "broken", tiny(), network=Small)
    assert (tmp_path / "whole/weights.safetensors").read_bytes() == (
        tmp_path / "broken/weights.safetensors"
    ).read_bytes()


def test_a_run_does_not_resume_under_another_network(tmp_path):
    widths = iter([4, 8])

    def changing():
        return Small(width=next(widths))

    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, tiny(), network=changing, progress=stop)
    with pytest.raises(InputError, match="network has other layers"):
        train(tmp_path, tiny(), network=changing)
    with pytest.raises(InputError, match=r"network is .*changing, not .*Small"):
        train(tmp_path, tiny(), network=Small)
    with pytest.raises(InputError, match=r"network is .*changing, not none"):
        train(tmp_path, tiny())


@pytest.mark.parametrize(
    ("network", "message"),
    [
        (lambda: Small(outputs=4), r"shape \(n, 5\), but .* \(1, 4\)"),
        (nn.Flatten, "no parameters"),
        (lambda: nn.Linear(1, 5).requires_grad_(False), "no parameters"),
        (lambda: nn.Conv2d(3, 5, 1), "must take uint8 pictures"),
        (Small(), "class or function"),
        (lambda: None, "made a NoneType"),
        (NotExportable, "cannot be exported"),
        (FixedBatch, "cannot be exported"),
    ],
)
def test_an_unusable_network_is_refused_before_any_work(tmp_path, network, message):
    with pytest.raises(InputError, match=message):
        train(tmp_path, tiny(), network=network)
    assert not (tmp_path / "tensorboard").exists()


@pytest.mark.parametrize(
    ("config", "arguments", "name"),
    [
        (tiny(recipe="fast"), {}, "dqn.observe"),
        (tiny("dqn.sight_weight=0.1"), {}, "dqn.sight_weight"),
        (tiny("network.channels=8"), {}, "network section"),
        (tiny(), {"policy": "paper"}, "policy"),
    ],
)
def test_settings_that_it_cannot_honour_are_refused_by_name(tmp_path, config, arguments, name):
    with pytest.raises(InputError, match=name):
        train(tmp_path, config, network=Small, **arguments)


@pytest.mark.parametrize("double", [False, True])
def test_only_the_pass_that_is_learned_from_is_in_training_mode(double):
    network = nn.Sequential(nn.BatchNorm1d(1, momentum=1.0), nn.Linear(1, 5), nn.Dropout(0.5)).eval()
    network.register_buffer("mask", torch.tensor([-torch.inf]))
    learner = QLearner(network, QLearning(double=double, target_rate=0.25))
    inputs = torch.tensor([[1.0], [3.0]]).repeat(20, 1)
    first, second = (learner.targets(torch.zeros(40), torch.ones(40), inputs) for _ in range(2))
    assert torch.equal(first, second)
    assert learner.primary[0].running_mean == 0

    learner.update(learner.primary(inputs).sum(), 0.0)
    assert learner.primary[0].running_mean.item() == pytest.approx(2)
    assert learner.target[0].running_mean.item() == pytest.approx(0.5)
    assert learner.target[0].num_batches_tracked == 1
    assert learner.target.mask == -torch.inf
