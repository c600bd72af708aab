"""What a transfer method reports."""

from __future__ import annotations

from typing import Any, Callable, NamedTuple

import numpy as np
import torch

from baxter_push.policy.policy import Policy

INFERENCE_BATCH = 64  # Pictures.


class Agreement(NamedTuple):
    """How alike the Q-values for real pictures are to those for their simulated twins."""

    loss: float  # Eq. 17, for each pair.
    agreement: float  # The share of pairs with the same greedy action.

    @classmethod
    def between(cls, real: np.ndarray, sim: np.ndarray) -> Agreement:
        """Compare two sets of Q-values.

        Args:
            real: For the real pictures, shape (n, 5).
            sim: For the simulated pictures of the same scenes, shape (n, 5).
        """
        loss = np.square(real - sim).sum(axis=1).mean()
        same_action = real.argmax(axis=1) == sim.argmax(axis=1)
        return cls(float(loss), float(same_action.mean()))


class Transferred(NamedTuple):
    """The result of a transfer method."""

    policy: Policy
    summary: dict[str, Any]  # Final figures, for held-out episodes.
    curve: list[dict[str, float]]  # The figures at each check along the way.


def in_batches(function: Callable[[np.ndarray], Any], pictures: np.ndarray) -> np.ndarray:
    """Apply a function to a few pictures at a time, without gradients, and join the results.

    Args:
        function: From a batch of pictures to an array, or to a tensor on the CPU.
        pictures: Shape (n, height, width, 3).
    """
    results = []
    with torch.no_grad():
        for first in range(0, len(pictures), INFERENCE_BATCH):
            results.append(np.asarray(function(pictures[first : first + INFERENCE_BATCH])))
    return np.concatenate(results)
