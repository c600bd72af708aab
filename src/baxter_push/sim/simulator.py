"""A batch of episodes in the built-in simulator."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from baxter_push.sim.disturbances import MOMENTS, disturb
from baxter_push.sim.physics import Pusher
from baxter_push.sim.settings import WorldSettings
from baxter_push.task.pushing import PushTask, RewardFunction
from baxter_push.task.rules import Outcome
from baxter_push.task.scene import SCENE

# How many actions an episode has taken, and after how many each of its disturbances is due.
EPISODE = np.dtype([("actions", "i4"), ("jump_at", "i4", (len(MOMENTS),))])
_NEVER = np.iinfo(np.int32).max
# Scenes are drawn ahead, since one costs nearly as much as many.
_STOCK_FOR_EACH = 16
_MOST_STOCK = 256
_SAVED = ("scenes", "episodes", "_stock")


class Step(NamedTuple):
    """What one action gave each episode of a batch."""

    rewards: np.ndarray
    outcomes: np.ndarray


class Simulator:
    """Holds ``scenes`` and steps them together. Ended episodes stay as they are until ``reset`` or ``keep``.

    Args:
        settings: The task and its physics.
        scenes: The scenes to start from, or how many to draw.
        rng: Draws scenes, move noise and disturbances.
        reward: A user's own reward for one step: ``reward(before, after, outcome) -> float``.
    """

    def __init__(
        self,
        settings: WorldSettings,
        scenes: int | np.ndarray,
        rng: np.random.Generator,
        reward: RewardFunction | None = None,
    ) -> None:
        self.settings = settings
        self.task = PushTask(settings, reward)
        self._pusher = Pusher(settings.task, settings.physics)
        self._jump_shares = np.array([getattr(settings.disturbances, what) for what in MOMENTS])
        self._disturbed = bool(self._jump_shares.any())
        self.use_generator(rng)
        if isinstance(scenes, int):
            scenes = self._draw(scenes)
        self.scenes = scenes.copy()
        self.episodes = self._new_episodes(len(self.scenes))

    def use_generator(self, rng: np.random.Generator) -> None:
        """From now on, draw everything from ``rng`` and nothing from what was drawn ahead."""
        self.rng = rng
        self._stock: np.ndarray = np.zeros(0, SCENE)

    def reset(self, which: np.ndarray, scenes: np.ndarray | None = None) -> None:
        """Start new episodes.

        Args:
            which: A mask of the episodes to replace.
            scenes: One for each of them, or one for all. Random ones if not given.
        """
        rows = np.flatnonzero(which)
        if len(rows):
            self.scenes.put(rows, self._draw(len(rows)) if scenes is None else scenes)
            self.episodes.put(rows, self._new_episodes(len(rows)))

    def keep(self, which: np.ndarray) -> None:
        """Drop the episodes where the mask ``which`` is not set."""
        self.scenes = self.scenes[which]
        self.episodes = self.episodes[which]

    def step(self, actions: np.ndarray, moving: np.ndarray | None = None) -> Step:
        """Take one action in each episode, and have the referee judge and reward it.

        Args:
            actions: From 0 to 4, shape (n,).
            moving: A mask of the episodes that act; what is returned for the others means nothing. All if not given.
        """
        before = self.scenes.view(np.uint8).copy().view(SCENE)  # Bytes copy many times quicker than records.
        outcomes = self.move(actions, moving)
        rewards = self.task.reward(before, self.scenes, outcomes, moving)
        self.disturb(outcomes == Outcome.RUNNING)
        return Step(rewards, outcomes)

    def move(self, actions: np.ndarray, moving: np.ndarray | None = None) -> np.ndarray:
        """Push, with no reward and no disturbance, and return each episode's Outcome.

        Args:
            actions: From 0 to 4, shape (n,).
            moving: A mask of the episodes that act; the others wait. All of them if not given.
        """
        moves = self.task.moves[actions]
        noise = self.settings.physics.move_noise
        if noise:
            moves += self.rng.normal(0, noise, moves.shape)
        if moving is None:
            self.episodes["actions"] += 1
        else:
            moves[~moving] = 0
            self.episodes["actions"][moving] += 1
        touched = self._pusher.push(self.scenes, moves)
        return self.task.judge(self.scenes, touched, self.episodes["actions"])

    def disturb(self, running: np.ndarray) -> None:
        """Make the jumps that are due where the mask ``running`` is set. One that finds no room is tried again."""
        if not self._disturbed:
            return
        actions = self.episodes["actions"]
        due = self.episodes["jump_at"] <= actions[:, None]
        due[~running] = False
        for row, kind in np.argwhere(due):
            what = list(MOMENTS)[kind]
            _, latest = MOMENTS[what]
            jumped = disturb(self.scenes, row, what, self.settings, self.rng)
            if jumped or actions[row] > latest:
                self.episodes["jump_at"][row, kind] = _NEVER

    def state_dict(self) -> dict[str, Any]:
        """Its part of a checkpoint."""
        return {name: getattr(self, name).view(np.uint8) for name in _SAVED}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Go back to a ``state`` that ``state_dict`` gave."""
        for name, value in state.items():
            records = np.asarray(value).copy().view(getattr(self, name).dtype)
            setattr(self, name, records)

    def _draw(self, count: int) -> np.ndarray:
        if len(self._stock) < count:
            ahead = min(_MOST_STOCK, _STOCK_FOR_EACH * count)
            self._stock = self.task.draw_scenes(max(count, ahead), self.rng)
        drawn = self._stock[:count]
        self._stock = self._stock[count:]
        return drawn

    def _new_episodes(self, count: int) -> np.ndarray:
        episodes = np.zeros(count, EPISODE)
        if self._disturbed:
            earliest, latest = np.transpose(list(MOMENTS.values()))
            moments = self.rng.integers(earliest, latest, (count, len(MOMENTS)))
            jumps = self.rng.random(moments.shape) < self._jump_shares
            episodes["jump_at"] = np.where(jumps, moments, _NEVER)
        return episodes
