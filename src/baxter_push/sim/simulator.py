"""A batch of episodes in the built-in simulator."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from baxter_push.sim.disturbances import MOMENTS, disturb
from baxter_push.sim.physics import Pusher
from baxter_push.sim.settings import WorldSettings
from baxter_push.task.generation import draw_scenes
from baxter_push.task.reward import Rewarder
from baxter_push.task.rules import Outcome, judge
from baxter_push.task.scene import SCENE

EPISODE = np.dtype([("actions", "i4"), ("jump_at", "i4", (len(MOMENTS),))])
_NEVER = np.iinfo(np.int32).max
_STOCK = 256


class Step(NamedTuple):
    rewards: np.ndarray
    outcomes: np.ndarray


class Simulator:
    """Holds ``scenes`` and steps them together. Ended episodes stay as they are until ``reset`` or ``keep``."""

    def __init__(self, settings: WorldSettings, scenes: int | np.ndarray, rng: np.random.Generator) -> None:
        """``scenes`` are the scenes to start from, or how many to draw."""
        self.settings, self.rng = settings, rng
        self._pusher = Pusher(settings.task, settings.physics)
        self._reward = Rewarder(settings.task, settings.reward)
        self._moves = settings.task.moves
        self._shares = np.array([getattr(settings.disturbances, what) for what in MOMENTS])
        self._disturbed = bool(self._shares.any())
        self._stock: np.ndarray = np.zeros(0, SCENE)
        self.scenes = (self._draw(scenes) if isinstance(scenes, int) else scenes).copy()
        self.episodes = self._new_episodes(len(self.scenes))

    def reset(self, which: np.ndarray) -> None:
        """Start new episodes where the mask is set."""
        slots = np.flatnonzero(which)
        if len(slots):
            self.scenes.put(slots, self._draw(len(slots)))
            self.episodes.put(slots, self._new_episodes(len(slots)))

    def keep(self, which: np.ndarray) -> None:
        """Drop the episodes where the mask is not set."""
        self.scenes, self.episodes = self.scenes[which], self.episodes[which]

    def step(self, actions: np.ndarray) -> Step:
        settings = self.settings
        before, moves = self.scenes.view(np.uint8).copy().view(SCENE), self._moves[actions]
        if settings.physics.move_noise:
            moves = moves + self.rng.normal(0, settings.physics.move_noise, moves.shape)
        touched = self._pusher.push(self.scenes, moves)
        self.episodes["actions"] += 1
        outcomes = judge(self.scenes, touched, self.episodes["actions"], settings.task, settings.rules)
        rewards = self._reward(before, self.scenes, outcomes)
        if self._disturbed:
            self._disturb(outcomes == Outcome.RUNNING)
        return Step(rewards, outcomes)

    def state_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name).view(np.uint8) for name in ("scenes", "episodes", "_stock")}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            setattr(self, name, np.asarray(value).copy().view(getattr(self, name).dtype))

    def _disturb(self, running: np.ndarray) -> None:
        """A jump that finds no room is tried again after the next action."""
        due = (self.episodes["jump_at"] <= self.episodes["actions"][:, None]) & running[:, None]
        for index, kind in np.argwhere(due):
            what, (_, latest) = list(MOMENTS.items())[kind]
            if disturb(self.scenes, index, what, self.settings, self.rng) or self.episodes["actions"][index] > latest:
                self.episodes["jump_at"][index, kind] = _NEVER

    def _draw(self, count: int) -> np.ndarray:
        if len(self._stock) < count:
            size = max(count, min(_STOCK, 16 * count))
            self._stock = draw_scenes(size, self.settings.task, self.settings.scenes, self.rng)
        drawn, self._stock = self._stock[:count], self._stock[count:]
        return drawn

    def _new_episodes(self, count: int) -> np.ndarray:
        episodes = np.zeros(count, EPISODE)
        if self._disturbed:
            earliest, latest = np.transpose(list(MOMENTS.values()))
            moments = self.rng.integers(earliest, latest, (count, len(MOMENTS)))
            episodes["jump_at"] = np.where(self.rng.random(moments.shape) < self._shares, moments, _NEVER)
        return episodes
