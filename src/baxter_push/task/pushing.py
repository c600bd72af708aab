"""The paper's task, whole: its moves, palette, scenes, reward and endings. Every world plays by this one object."""

from __future__ import annotations

import math
import numbers
from typing import Callable

import numpy as np

from baxter_push.errors import InputError
from baxter_push.settings import Settings
from baxter_push.task.generation import SceneSettings, draw_scenes
from baxter_push.task.geometry import Geometry
from baxter_push.task.palette import PALETTE
from baxter_push.task.palette_settings import PaletteSettings
from baxter_push.task.poses import Poses, poses_of, row_of
from baxter_push.task.reward import Reward, Rewarder
from baxter_push.task.rules import Outcome, Rules, judge

# A user's own reward for one step of one episode: from the poses before it, the poses after it (both as in an
# environment's `info`) and the outcome's name, which is "running" until the end, to a number.
RewardFunction = Callable[[Poses, Poses, str], float]


class TaskSettings(Settings):
    """The sections of the configuration that define the task."""

    task: Geometry = Geometry()
    palette: PaletteSettings = PaletteSettings()
    rules: Rules = Rules()
    reward: Reward = Reward()
    scenes: SceneSettings = SceneSettings()


class PushTask:
    """Push the cube to the target, with five moves, touching no obstacle.

    Args:
        settings: Its geometry, rules, reward and scene distribution.
        reward: A user's own reward, in place of the configured one.

    Attributes:
        moves: Each action's displacement in metres, shape (5, 2).
        palette: The colour of each thing.
    """

    def __init__(self, settings: TaskSettings, reward: RewardFunction | None = None) -> None:
        if reward is not None and not callable(reward):
            raise InputError(f"reward must be a function of (before, after, outcome), got {reward!r:.60}")
        self.geometry = settings.task
        self.rules = settings.rules
        self.moves = settings.task.moves
        self.palette = settings.palette.laid_over(PALETTE)
        self._ranges = settings.scenes
        self._own_reward = reward
        self._rewarder = Rewarder(settings.task, settings.reward)

    def draw_scenes(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """``count`` random scenes, from the generator ``rng``."""
        return draw_scenes(count, self.geometry, self._ranges, rng)

    def judge(self, scenes: np.ndarray, collided: np.ndarray, actions_taken: np.ndarray) -> np.ndarray:
        """Each episode's Outcome, as a referee who sees everything would give it.

        Args:
            scenes: After an action.
            collided: Where that action hit an obstacle.
            actions_taken: In each episode so far.
        """
        return judge(scenes, collided, actions_taken, self.geometry, self.rules)

    def reward(
        self, before: np.ndarray, after: np.ndarray, outcomes: np.ndarray, moved: np.ndarray | None = None
    ) -> np.ndarray:
        """Each episode's reward for one step, as float32.

        Args:
            before: The scenes before the step.
            after: And after it.
            outcomes: As ``judge`` gave them.
            moved: A mask of the episodes that took the step. A user's function is not asked about the others.
        """
        if self._own_reward is None:
            return self._rewarder(before, after, outcomes)
        poses_before = poses_of(before)
        poses_after = poses_of(after)
        rewards = np.zeros(len(outcomes), np.float32)
        rows = range(len(outcomes)) if moved is None else np.flatnonzero(moved).tolist()
        for row in rows:
            outcome = Outcome(outcomes[row]).label
            given = self._own_reward(row_of(poses_before, row), row_of(poses_after, row), outcome)
            if not isinstance(given, (numbers.Real, np.bool_)) or not math.isfinite(given):
                raise InputError(f"the reward function must return one finite number, got {given!r:.60}")
            rewards[row] = given
        return rewards
