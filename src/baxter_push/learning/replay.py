"""Curated experience replay (Algorithm 2) with multi-step returns.

Whole episodes go into a ring in order, so each frame is stored once: a transition's next frame is a later entry.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import psutil

from baxter_push.compiled import kernel
from baxter_push.errors import InputError
from baxter_push.learning.settings import Curation, QLearning

_ENTRY = np.dtype(
    [
        ("action", "i8"),
        ("n_step_return", "f4"),  # The discounted reward of the next `ahead` steps.
        ("discount", "f4"),  # The weight of the value there: 0 at the end of an episode.
        ("ahead", "i4"),
        ("success", "?"),
    ],
    align=True,
)
_MEMORY_SHARE = 0.3  # A checkpoint briefly holds copies.


class Batch(NamedTuple):
    """Transitions, each field of shape (n,). A Q-target is ``returns + discounts * value(next_frames)``."""

    frames: np.ndarray
    actions: np.ndarray
    returns: np.ndarray
    discounts: np.ndarray
    next_frames: np.ndarray


def store_probability(success: bool, balance: float, curation: Curation) -> float:
    """P_store of Algorithm 2.

    Args:
        success: How the episode ended.
        balance: The share of the replay that comes from successful episodes.
        curation: The wanted range of that share, and what to keep of episodes that would push it further out.
    """
    low, high = curation.balance
    in_excess = balance > high if success else balance < low
    if curation.enabled and in_excess:
        return curation.keep
    return 1.0


class Replay:
    """A ring of transitions, in which the newest episode displaces the oldest.

    Args:
        frame: The type of what is stored of each moment.
        settings: The ring's size, the curation, and the discount and length of returns.

    Raises:
        InputError: If it would take too much of the machine's memory.
    """

    def __init__(self, frame: np.dtype, settings: QLearning) -> None:
        needed = settings.replay * frame.itemsize
        limit = _MEMORY_SHARE * psutil.virtual_memory().total
        if needed > limit:
            raise InputError(
                f"a replay of {settings.replay:,} frames needs {needed / 1e9:.1f} GB; "
                f"on this machine set dqn.replay to at most {int(limit / frame.itemsize):,}"
            )
        self._settings = settings
        self._frame = frame
        self._frames = np.zeros((settings.replay, frame.itemsize), np.uint8)
        self._entries = np.zeros(settings.replay, _ENTRY)
        self._added = 0
        self._successes = 0

    def __len__(self) -> int:
        return min(self._added, len(self._entries))

    @property
    def balance(self) -> float:
        """The share of stored transitions that come from successful episodes."""
        return self._successes / max(len(self), 1)

    def add(
        self,
        frames: np.ndarray,
        actions: np.ndarray,
        rewards: np.ndarray,
        strayed: np.ndarray,
        success: bool,
        rng: np.random.Generator,
    ) -> bool:
        """Offer a finished episode.

        Args:
            frames: What was seen before each action, shape (steps,).
            actions: Shape (steps,).
            rewards: Shape (steps,).
            strayed: Which actions were not the greedy one, shape (steps,). A return stops short of these, so that
                exploration's mistakes are not charged to the policy.
            success: How it ended.
            rng: For curation's draw.

        Returns:
            Whether it was kept.
        """
        settings = self._settings
        if rng.random() >= store_probability(success, self.balance, settings.curation):
            return False
        entries = np.zeros(len(frames), _ENTRY)
        entries["action"] = actions
        entries["success"] = success
        _fill_returns(entries, rewards, strayed, settings.discount, settings.return_steps)
        slots = (self._added + np.arange(len(frames))) % len(self._entries)
        self._successes -= int(np.count_nonzero(self._entries["success"][slots]))
        if success:
            self._successes += len(frames)
        self._frames[slots] = frames.view(np.uint8).reshape(len(frames), -1)
        self._entries[slots] = entries
        self._added += len(frames)
        return True

    def sample(self, count: int, rng: np.random.Generator) -> Batch:
        """Draw ``count`` transitions uniformly, with replacement."""
        slots = rng.integers(len(self), size=count)
        entries = self._entries.take(slots)
        return Batch(
            frames=self._frames_at(slots),
            actions=entries["action"].copy(),
            returns=entries["n_step_return"].copy(),
            discounts=entries["discount"].copy(),
            next_frames=self._frames_at(slots + entries["ahead"]),
        )

    def _frames_at(self, slots: np.ndarray) -> np.ndarray:
        return self._frames.take(slots, axis=0, mode="wrap").view(self._frame)[:, 0]

    def state_dict(self) -> dict[str, Any]:
        """What a checkpoint holds. The arrays are views, not copies."""
        return {"frames": self._frames[: len(self)], "entries": self._entries.view(np.uint8), "added": self._added}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Go on from a ``state_dict``."""
        self._added = state["added"]
        self._frames[: len(self)] = state["frames"]
        self._entries.view(np.uint8)[:] = state["entries"]
        self._successes = int(np.count_nonzero(self._entries["success"]))


@kernel
def _fill_returns(entries: np.ndarray, rewards: np.ndarray, strayed: np.ndarray, discount: float, steps: int) -> None:
    end = len(entries)
    for t in range(end):
        n_step_return = np.float64(rewards[t])
        ahead = 1
        while ahead < steps and t + ahead < end and not strayed[t + ahead]:
            n_step_return += discount**ahead * rewards[t + ahead]
            ahead += 1
        entries[t].n_step_return = n_step_return
        if t + ahead < end:
            entries[t].ahead = ahead
            entries[t].discount = discount**ahead
