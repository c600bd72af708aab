"""The dense layers that our Q-networks share."""

from __future__ import annotations

from torch import Tensor, nn

from baxter_push.task.geometry import ACTION_COUNT

_ADVANTAGE_SCALE = 0.25  # Actions differ in value far less than states do.
_ADAPTER_SCALE = 0.05  # So that it leaves the identity slowly.


def dense_layers(*sizes: int) -> list[nn.Module]:
    """Linear layers, each followed by layer normalisation and a ReLU.

    Args:
        sizes: The input's size, and then each layer's.
    """
    layers: list[nn.Module] = []
    for inputs, outputs in zip(sizes, sizes[1:]):
        layers += [nn.Linear(inputs, outputs), nn.LayerNorm(outputs), nn.ReLU()]
    return layers


class Dueling(nn.Linear):
    """A last layer that gives Q (n, 5) as the state's value plus each action's advantage. It starts at 0.

    Args:
        inputs: The size of the layer before.
    """

    def __init__(self, inputs: int) -> None:
        super().__init__(inputs, 1 + ACTION_COUNT)
        nn.init.zeros_(self.weight)
        nn.init.zeros_(self.bias)

    def forward(self, hidden: Tensor) -> Tensor:
        value, advantage = super().forward(hidden).split([1, ACTION_COUNT], dim=1)
        return value + _ADVANTAGE_SCALE * (advantage - advantage.mean(1, keepdim=True))


class Adapter(nn.Module):
    """The two dense layers that the paper's AAF transfer adds, as a correction to the features that starts at 0.

    Args:
        size: The number of features, in and out.
        hidden: Units between the two layers.
    """

    def __init__(self, size: int, hidden: int) -> None:
        super().__init__()
        self.first = nn.Linear(size, hidden)
        self.second = nn.Linear(hidden, size, bias=False)
        nn.init.zeros_(self.second.weight)

    def forward(self, features: Tensor) -> Tensor:
        correction = self.second(self.first(features).relu())
        return features + _ADAPTER_SCALE * correction
