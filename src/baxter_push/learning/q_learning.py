"""The update rule of deep Q-learning (Eq. 11 and 12), apart from any network or world."""

from __future__ import annotations

import copy
from typing import Any, Literal

import torch
from torch import Tensor, nn

from baxter_push.learning.optimiser import Optimiser
from baxter_push.learning.settings import QLearning


class QLearner:
    """A primary network that is trained, and a target network that follows it slowly.

    Only the primary network is ever in training mode, and only for the pass that it learns from. So dropout and batch
    statistics disturb neither the targets nor the choice of actions.

    Args:
        network: From a batch of inputs to Q-values, shape (n, actions). It becomes the primary network.
        settings: The optimiser, the kind of target, and how the target network follows.
    """

    def __init__(self, network: nn.Module, settings: QLearning) -> None:
        self.primary = network.train()
        self.target = copy.deepcopy(network).eval().requires_grad_(False)
        self.optimiser = Optimiser(network.parameters(), settings.optimiser)
        self._settings = settings
        self._parts: dict[str, Any] = {"primary": self.primary, "target": self.target, "descent": self.optimiser}
        self._primary_parameters: list[Tensor] = list(self.primary.parameters())
        self._target_parameters: list[Tensor] = list(self.target.parameters())
        saved = network.state_dict()
        self._saved_buffers = [name for name, _ in network.named_buffers() if name in saved]

    @torch.no_grad()
    def targets(self, returns: Tensor, discounts: Tensor, next_inputs: Tensor) -> Tensor:
        """What the Q-values should be: r + gamma max Q(x', a'; target).

        Args:
            returns: The n-step returns r, shape (n,).
            discounts: The weight of the value after those steps, shape (n,). It is 0 at the end of an episode.
            next_inputs: What the network sees after those steps.
        """
        values = self.target(next_inputs)
        choosing_values = values
        if self._settings.double:
            choosing_values = self.primary.eval()(next_inputs)
            self.primary.train()
        best = choosing_values.argmax(1, keepdim=True)
        return returns + discounts * values.gather(1, best)[:, 0]

    @staticmethod
    def loss(values: Tensor, actions: Tensor, targets: Tensor) -> Tensor:
        """The mean squared error of Eq. 11.

        Args:
            values: The primary network's, shape (n, actions).
            actions: Those that were taken, shape (n,).
            targets: Shape (n,).
        """
        taken = values.gather(1, actions[:, None])[:, 0]
        return (targets - taken).square().mean()

    def update(self, loss: Tensor, progress: float) -> None:
        """Take one step of the primary network.

        Args:
            loss: A scalar.
            progress: From 0 to 1 over the whole of training.
        """
        self.optimiser.step(loss, progress)
        self.passed("update")

    @torch.no_grad()
    def passed(self, event: Literal["update", "episode"]) -> None:
        """Let the target network follow the primary (Eq. 12), if this is the event that it waits for.

        Args:
            event: What has just ended.
        """
        if event != self._settings.target_follows:
            return
        rate = self._settings.target_rate
        torch._foreach_lerp_(self._target_parameters, self._primary_parameters, rate)
        for name in self._saved_buffers:
            _follow(self.target.get_buffer(name), self.primary.get_buffer(name), rate)

    def state_dict(self) -> dict[str, Any]:
        """Both networks and the optimiser."""
        return {name: part.state_dict() for name, part in self._parts.items()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Go on from a checkpoint.

        Args:
            state: What ``state_dict`` returned.
        """
        for name, part in self._parts.items():
            part.load_state_dict(state[name])


def _follow(target: Tensor, primary: Tensor, rate: float) -> None:
    """Statistics are averaged like the weights that they describe. Counts and infinite masks are copied."""
    if primary.is_floating_point():
        averaged = target.lerp(primary, rate)
        target.copy_(torch.where(averaged.isfinite(), averaged, primary))
    else:
        target.copy_(primary)
