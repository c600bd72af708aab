"""What a transfer method reports."""

from __future__ import annotations

from typing import Any, Callable, NamedTuple

import numpy as np
import torch

from baxter_push.policy.policy import Policy

_BATCH = 64


class Agreement(NamedTuple):
    loss: float  # Eq. 17, for each pair.
    agreement: float  # The share of pairs with the same greedy action.

    @classmethod
    def between(cls, real: np.ndarray, sim: np.ndarray) -> Agreement:
        return cls(float(np.square(real - sim).sum(axis=1).mean()), float(np.mean(real.argmax(1) == sim.argmax(1))))


class Transferred(NamedTuple):
    policy: Policy
    summary: dict[str, Any]
    curve: list[dict[str, float]]


def in_batches(function: Callable[[np.ndarray], Any], pictures: np.ndarray) -> np.ndarray:
    with torch.no_grad():
        return np.concatenate(
            [np.asarray(function(pictures[at : at + _BATCH])) for at in range(0, len(pictures), _BATCH)]
        )
