"""The running episodes, held until their outcome says whether the replay keeps them."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np


class Episode(NamedTuple):
    """A finished episode. Each array has one entry for each of its steps."""

    frames: np.ndarray  # What was seen before the action.
    actions: np.ndarray
    rewards: np.ndarray
    strayed: np.ndarray  # Whether an n-step return must stop short of the action, which was not the greedy one.


class EpisodeBuffer:
    """One unfinished episode for each environment.

    Args:
        count: The number of environments.
        longest: The most steps that an episode can have.
        frame: The record that is stored for each step.
    """

    def __init__(self, count: int, longest: int, frame: np.dtype) -> None:
        self._frame = frame
        self._environments = np.arange(count)
        self._frames = np.zeros((count, longest, frame.itemsize), np.uint8)
        self._actions = np.zeros((count, longest), int)
        self._lengths = np.zeros(count, int)
        self._rewards = np.zeros((count, longest), np.float32)
        self._strayed = np.zeros((count, longest), bool)

    def begin_step(self, frames: np.ndarray, actions: np.ndarray, strayed: np.ndarray) -> None:
        """Record a step before the world takes it, as the world changes its scenes in place.

        Args:
            frames: What each environment shows, shape (count,).
            actions: Shape (count,).
            strayed: Which actions an n-step return must stop short of, shape (count,).
        """
        slots = (self._environments, self._lengths)
        self._frames[slots] = frames.view(np.uint8).reshape(len(frames), -1)
        self._actions[slots] = actions
        self._strayed[slots] = strayed

    def end_step(self, rewards: np.ndarray) -> None:
        """Complete the step that was begun.

        Args:
            rewards: Shape (count,).
        """
        self._rewards[self._environments, self._lengths] = rewards
        self._lengths += 1

    def take(self, environment: int) -> Episode:
        """Hand an episode over, as views that hold until the next step, and start a new one in its place.

        Args:
            environment: The index of the environment whose episode has ended.
        """
        steps = (environment, slice(self._lengths[environment]))
        self._lengths[environment] = 0
        frames = self._frames[steps].view(self._frame)[:, 0]
        return Episode(frames, self._actions[steps], self._rewards[steps], self._strayed[steps])

    def state_dict(self) -> dict[str, Any]:
        """The buffer's own arrays, under their names in checkpoints."""
        return {
            "_frames": self._frames,
            "_actions": self._actions,
            "_lengths": self._lengths,
            "_rewards": self._rewards,
            "_strayed": self._strayed,
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Go on from a checkpoint.

        Args:
            state: What ``state_dict`` returned.
        """
        for name, array in self.state_dict().items():
            array[:] = state[name]
