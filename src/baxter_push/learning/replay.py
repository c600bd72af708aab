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

# `gain` is the discounted reward of the next `ahead` steps; `discount` weighs the value there, and is 0 at the end.
_ENTRY = np.dtype([("action", "i8"), ("gain", "f4"), ("discount", "f4"), ("ahead", "i4"), ("success", "?")], align=True)
_MEMORY_SHARE = 0.3  # A checkpoint briefly holds copies.


class Batch(NamedTuple):
    frames: np.ndarray
    actions: np.ndarray
    gains: np.ndarray
    discounts: np.ndarray
    next_frames: np.ndarray


def store_probability(success: bool, balance: float, curation: Curation) -> float:
    low, high = curation.balance
    return curation.keep if curation.enabled and (balance > high if success else balance < low) else 1.0


class Replay:
    def __init__(self, frame: np.dtype, settings: QLearning) -> None:
        needed, limit = settings.replay * frame.itemsize, _MEMORY_SHARE * psutil.virtual_memory().total
        if needed > limit:
            raise InputError(
                f"a replay of {settings.replay:,} frames needs {needed / 1e9:.1f} GB; "
                f"on this machine set dqn.replay to at most {int(limit / frame.itemsize):,}"
            )
        self._settings, self._frame = settings, frame
        self._frames = np.zeros((settings.replay, frame.itemsize), np.uint8)
        self._entries = np.zeros(settings.replay, _ENTRY)
        self._added = self._successes = 0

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
        """Offer a finished episode, and say whether it was kept.

        ``frames[t]`` is what was seen before ``actions[t]``. A return stops short of an action that ``strayed``
        from the greedy one, so that exploration's mistakes are not charged to the policy.
        """
        settings = self._settings
        if rng.random() >= store_probability(success, self.balance, settings.curation):
            return False
        slots = (self._added + np.arange(len(frames))) % len(self._entries)
        entries = np.zeros(len(frames), _ENTRY)
        entries["action"], entries["success"] = actions, success
        _fill_returns(entries, rewards, strayed, settings.discount, settings.return_steps)
        self._successes += success * len(frames) - int(self._entries["success"][slots].sum())
        self._frames[slots], self._entries[slots] = frames.view(np.uint8).reshape(len(frames), -1), entries
        self._added += len(frames)
        return True

    def sample(self, count: int, rng: np.random.Generator) -> Batch:
        slots = rng.integers(len(self), size=count)
        entries = self._entries.take(slots)
        frames, later = (
            self._frames.take(at, axis=0, mode="wrap").view(self._frame)[:, 0]
            for at in (slots, slots + entries["ahead"])
        )
        return Batch(frames, entries["action"].copy(), entries["gain"].copy(), entries["discount"].copy(), later)

    def state_dict(self) -> dict[str, Any]:
        return {"frames": self._frames[: len(self)], "entries": self._entries.view(np.uint8), "added": self._added}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._added = state["added"]
        self._frames[: len(self)], self._entries.view(np.uint8)[:] = state["frames"], state["entries"]
        self._successes = int(self._entries["success"].sum())


@kernel
def _fill_returns(entries: np.ndarray, rewards: np.ndarray, strayed: np.ndarray, discount: float, steps: int) -> None:
    end = len(entries)
    for t in range(end):
        gain, ahead = 0.0, 0
        while ahead < steps and t + ahead < end and not (ahead and strayed[t + ahead]):
            gain += discount**ahead * rewards[t + ahead]
            ahead += 1
        over = t + ahead == end
        entries[t].gain, entries[t].ahead = gain, 0 if over else ahead
        entries[t].discount = 0.0 if over else discount**ahead
