"""What the stages of a training run have in common."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch

from baxter_push.task.rules import Outcome

_RECENT = 500


class Stage:
    """Work that advances in rounds of a second or so, and that can be saved between any two."""

    name: str
    total: int
    parts: dict[str, Any]  # Whatever else has state_dict and load_state_dict.

    def __init__(self, device: torch.device, rng: np.random.Generator) -> None:
        self.device, self.rng = device, rng
        self.done = self.episodes = 0
        self.loss = 0.0
        self._recent: list[bool] = []

    def advance(self) -> None:
        raise NotImplementedError

    def metrics(self) -> dict[str, float]:
        return {"episodes": self.episodes, "success": float(np.mean(self._recent or [False])), "loss": self.loss}

    def tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).to(self.device, non_blocking=True)

    def count_endings(self, outcomes: np.ndarray) -> np.ndarray:
        """Note the episodes that ended, and return their mask."""
        ended = outcomes != Outcome.RUNNING
        self.episodes += int(ended.sum())
        self._recent = (self._recent + (outcomes[ended] == Outcome.SUCCESS).tolist())[-_RECENT:]
        return ended

    def state_dict(self) -> dict[str, Any]:
        return {
            "counts": [self.done, self.episodes, self.loss, self._recent],
            "rng": dict(self.rng.bit_generator.state),
            "parts": {name: part.state_dict() for name, part in self.parts.items()},
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.done, self.episodes, self.loss, self._recent = state["counts"]
        self.rng.bit_generator.state = state["rng"]
        for name, part in self.parts.items():
            part.load_state_dict(state["parts"][name])
