"""Making torch repeat itself for a while, and then leaving it as it was found."""

from __future__ import annotations

from contextlib import contextmanager
from typing import Iterator

import torch

_CPU = torch.device("cpu")


@contextmanager
def deterministic_convolutions() -> Iterator[None]:
    """Within it, a GPU uses only convolution algorithms that give the same result each time."""
    before = torch.backends.cudnn.deterministic
    torch.backends.cudnn.deterministic = True
    try:
        yield
    finally:
        torch.backends.cudnn.deterministic = before


@contextmanager
def seeded(seed: int, device: torch.device = _CPU) -> Iterator[None]:
    """Within it, torch's results depend only on the seed. The caller's own random stream then goes on unchanged.

    Args:
        seed: For initial weights, dropout and whatever else draws from torch's default generators.
        device: The GPU whose generator is seeded too, if any.
    """
    gpus = [device] if device.type == "cuda" else []
    with torch.random.fork_rng(gpus), deterministic_convolutions():
        torch.default_generator.manual_seed(seed)
        for gpu in gpus:
            with torch.cuda.device(gpu):
                torch.cuda.manual_seed(seed)
        yield
