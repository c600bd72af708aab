"""What the stages of a training run have in common."""

from __future__ import annotations

import abc
from typing import Any

import numpy as np
import torch
from torch import nn

from baxter_push.task.rules import Outcome

_RECENT_EPISODES = 500  # The success rate while practising is over these.


def device_of(network: nn.Module) -> torch.device:
    """Where a network's parameters are.

    Args:
        network: It has at least one parameter.
    """
    return next(network.parameters()).device


class Stage(abc.ABC):
    """Work that advances in rounds of a second or so, and that can be saved between any two.

    Args:
        device: Where the stage's networks are.
        rng: The stage's random stream, which is saved with it.

    Attributes:
        name: The stage's name in checkpoints, the history and TensorBoard.
        total: How much work it has, in its own unit.
        done: How much of that is done.
        episodes: How many episodes have ended.
        loss: The mean over the last round that learned.
        parts: Whatever else is saved, by its name in checkpoints. Each has ``state_dict`` and ``load_state_dict``.
    """

    name: str
    total: int
    parts: dict[str, Any]

    def __init__(self, device: torch.device, rng: np.random.Generator) -> None:
        self.device = device
        self.rng = rng
        self.done = 0
        self.episodes = 0
        self.loss = 0.0
        self._recent_successes: list[bool] = []

    @property
    def finished(self) -> bool:
        """Whether no work is left."""
        return self.done >= self.total

    @abc.abstractmethod
    def advance(self) -> None:
        """Do one round of work, and bring ``done`` and ``loss`` up to date."""

    def metrics(self) -> dict[str, float]:
        """The latest value of each of the stage's curves."""
        success = float(np.mean(self._recent_successes)) if self._recent_successes else 0.0
        return {"episodes": self.episodes, "success": success, "loss": self.loss}

    def tensor(self, array: np.ndarray) -> torch.Tensor:
        """An array as a tensor on the stage's device.

        Args:
            array: On the CPU, the tensor shares its memory.
        """
        return torch.from_numpy(array).to(self.device, non_blocking=True)

    def count_endings(self, outcomes: np.ndarray) -> np.ndarray:
        """Note the episodes that ended, and return their mask.

        Args:
            outcomes: Of one step, shape (n,).
        """
        ended = outcomes != Outcome.RUNNING
        self.episodes += int(np.count_nonzero(ended))
        successes = (outcomes[ended] == Outcome.SUCCESS).tolist()
        self._recent_successes = (self._recent_successes + successes)[-_RECENT_EPISODES:]
        return ended

    def state_dict(self) -> dict[str, Any]:
        """All that is needed to go on from here."""
        return {
            "counts": [self.done, self.episodes, self.loss, self._recent_successes],
            "rng": dict(self.rng.bit_generator.state),
            "parts": {name: part.state_dict() for name, part in self.parts.items()},
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Go on from a checkpoint.

        Args:
            state: What ``state_dict`` returned.
        """
        self.done, self.episodes, self.loss, self._recent_successes = state["counts"]
        self.rng.bit_generator.state = state["rng"]
        for name, part in self.parts.items():
            part.load_state_dict(state["parts"][name])
