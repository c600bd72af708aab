"""The independent random streams that a run draws from its one seed."""

from __future__ import annotations

import enum

import numpy as np


class Stream(enum.IntEnum):
    """What a stream is for. Changing a number changes what every seed trains."""

    Q_LEARNING = 0
    DISTILLATION = 1
    VALIDATION_SCENES = 2
    TEACHER_PICTURES = 3
    VALIDATION_EPISODES = 4
    START_VALUE_PICTURES = 5
    TORCH = 6
    SCORING_EPISODES = 7


def generator(seed: int, stream: Stream) -> np.random.Generator:
    """A generator at the start of a stream.

    Args:
        seed: The run's.
        stream: What it is for.
    """
    return np.random.default_rng([seed, stream.value])


def torch_seed(seed: int, done: int) -> int:
    """The seed of torch's own draws, such as dropout's, in one round. A resumed run arrives at the same one.

    Args:
        seed: The run's.
        done: How much of the stage was done before the round.
    """
    sequence = np.random.SeedSequence([seed, Stream.TORCH.value, done])
    return int(sequence.generate_state(1)[0])
