"""The update rule of deep Q-learning (Eq. 11 and 12), apart from any network or world."""

from __future__ import annotations

import copy
from typing import Any, Literal

import torch
from torch import Tensor, nn

from baxter_push.learning.optimiser import Optimiser
from baxter_push.learning.settings import QLearning


class QLearner:
    def __init__(self, network: nn.Module, settings: QLearning) -> None:
        self.primary, self.target = network, copy.deepcopy(network).requires_grad_(False)
        self.optimiser = Optimiser(network.parameters(), settings.optimiser)
        self._settings = settings
        self._parts: dict[str, Any] = {"primary": self.primary, "target": self.target, "descent": self.optimiser}
        self._pairs: tuple[list[Tensor], list[Tensor]] = list(self.target.parameters()), list(network.parameters())

    @torch.no_grad()
    def targets(self, returns: Tensor, discounts: Tensor, next_inputs: Tensor) -> Tensor:
        """r + gamma max Q(x', a'; target), where a discount of 0 marks the end of an episode."""
        values = self.target(next_inputs)
        best = (self.primary(next_inputs) if self._settings.double else values).argmax(1, keepdim=True)
        return returns + discounts * values.gather(1, best)[:, 0]

    @staticmethod
    def loss(values: Tensor, actions: Tensor, targets: Tensor) -> Tensor:
        """Eq. 11."""
        return (targets - values.gather(1, actions[:, None])[:, 0]).square().mean()

    def update(self, loss: Tensor, progress: float) -> None:
        """One step of the primary network."""
        self.optimiser.step(loss, progress)
        self.passed("update")

    @torch.no_grad()
    def passed(self, event: Literal["update", "episode"]) -> None:
        """The target network follows the primary (Eq. 12), if this is the event that it waits for."""
        if event == self._settings.target_follows:
            torch._foreach_lerp_(*self._pairs, self._settings.target_rate)

    def state_dict(self) -> dict[str, Any]:
        return {name: part.state_dict() for name, part in self._parts.items()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for name, part in state.items():
            self._parts[name].load_state_dict(part)
