import pytest
import torch

from baxter_push.learning.optimiser import _orthogonalised
from baxter_push.learning.q_learning import QLearner
from baxter_push.learning.settings import OptimiserSettings, QLearning


def table(values, **settings):
    """A network that looks Q-values up by state number."""
    network = torch.nn.Embedding.from_pretrained(torch.tensor(values), freeze=False)
    return QLearner(network, QLearning(**settings))


@pytest.mark.parametrize(("double", "bootstrap"), [(False, 5.0), (True, 3.0)])
def test_equation_11_by_hand(double, bootstrap):
    learner = table([[1.0, 2.0], [3.0, 5.0]], double=double)
    learner.primary.weight.data[1] = torch.tensor([9.0, 0.0])
    targets = learner.targets(torch.tensor([0.5, -1.0]), torch.tensor([0.9, 0.0]), torch.tensor([1, 1]))
    assert targets.tolist() == pytest.approx([0.5 + 0.9 * bootstrap, -1.0])
    loss = learner.loss(learner.primary(torch.tensor([0, 0])), torch.tensor([0, 1]), targets)
    assert loss.item() == pytest.approx(((0.9 * bootstrap - 0.5) ** 2 + 9) / 2)


def test_equation_12_by_hand():
    learner = table([[1.0, 2.0]], target_rate=0.1, optimiser=OptimiserSettings(rate=0.5))
    learner.update(learner.primary.weight[0, 0], 0.0)  # Adam's first step is as long as its rate.
    assert learner.primary.weight.tolist() == [pytest.approx([0.5, 2.0])]
    assert learner.target.weight.tolist() == [pytest.approx([0.95, 2.0])]


def test_the_target_network_can_wait_for_the_end_of_an_episode():
    learner = table([[1.0, 2.0]], target_rate=0.1, target_follows="episode", optimiser=OptimiserSettings(rate=0.5))
    learner.update(learner.primary.weight[0, 0], 0.0)
    assert learner.target.weight.tolist() == [[1.0, 2.0]]
    learner.passed("episode")
    assert learner.target.weight.tolist() == [pytest.approx([0.95, 2.0])]


def test_it_finds_the_values_of_a_chain():
    learner = table([[0.0, 0.0]] * 3, target_rate=0.2, optimiser=OptimiserSettings(rate=0.05, anneal=True))
    states, actions = torch.tensor([0, 1, 2, 0, 1, 2]), torch.tensor([0, 0, 0, 1, 1, 1])
    returns, discounts = torch.tensor([0, 0, 1, -1, -1, -1.0]), torch.tensor([0.9, 0.9, 0, 0, 0, 0])
    for step in range(400):
        targets = learner.targets(returns, discounts, (states + 1).clamp(max=2))
        learner.update(learner.loss(learner.primary(states), actions, targets), step / 400)
    assert learner.target.weight.flatten().tolist() == pytest.approx([0.81, -1, 0.9, -1, 1, -1], abs=0.01)


def test_the_orthogonalised_step_leaves_no_denormal_numbers_in_dead_units():
    momentum = torch.randn(64, 288, generator=torch.Generator().manual_seed(0))
    momentum[:20] *= 1e-20
    step = _orthogonalised(momentum)
    assert not step[:20].any()
    torch.testing.assert_close(step[20:], _orthogonalised(momentum[20:]))
