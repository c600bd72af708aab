"""A cell as a world to learn in: actions go through the push action, and pictures come from the camera."""

from __future__ import annotations

from contextlib import contextmanager
from typing import Any, Callable, Iterator

import numpy as np

from baxter_push.cell.interface import SimulatedCell
from baxter_push.envs.arenas import CellArena
from baxter_push.envs.episode import Episode
from baxter_push.envs.loop import run_episodes
from baxter_push.envs.rollout import ControllerPlayer, Played
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.sim.settings import WorldSettings
from baxter_push.sim.simulator import Step
from baxter_push.task.pushing import PushTask, RewardFunction
from baxter_push.task.rules import Outcome, Rules
from baxter_push.task.scene import SCENE


class CellWorld:
    """A batch of one, with the methods of a Simulator and the same task.

    Args:
        cell: One that can say where everything is.
        align: Turns a batch of its camera's pictures into the task's, 128 by 128.
        settings: The task.
        rng: Draws the scenes.
        reward: A user's own reward for one step: ``reward(before, after, outcome) -> float``.
        started: Whether to lay out a first scene now. If not, call ``reset`` first.

    Attributes:
        scenes: As they are now, shape (1,).
        pictures: Of those scenes.
    """

    def __init__(
        self,
        cell: SimulatedCell,
        align: Callable[[np.ndarray], np.ndarray],
        settings: WorldSettings,
        rng: np.random.Generator,
        reward: RewardFunction | None = None,
        started: bool = True,
    ) -> None:
        self.task = PushTask(settings, reward)
        self.cell = cell
        self._align = align
        self._rng = rng
        if started:
            self.reset(np.ones(1, bool))

    def use_generator(self, rng: np.random.Generator) -> None:
        """From now on, draw scenes from ``rng``."""
        self._rng = rng

    def reset(self, which: np.ndarray, scenes: np.ndarray | None = None) -> None:
        """If the mask ``which`` is set, start a new episode, from ``scenes`` or from a random one."""
        if not which[0]:
            return
        if scenes is None:
            scenes = self.task.draw_scenes(1, self._rng)
        self._start(scenes, 0)

    def step(self, actions: np.ndarray) -> Step:
        """Take the one action in ``actions``. One that would leave the work-surface ends the episode unmoved."""
        before = self.scenes.copy()
        self._actions += 1
        try:
            self.cell.push(int(actions[0]))
        except MotionError as error:
            if error.fault != Fault.BOUNDS:
                raise
            outcomes = np.array([Outcome.BOUNDS], np.int8)
        else:
            collided = self._observe()
            outcomes = self.task.judge(self.scenes, np.array([collided]), np.array([self._actions]))
        return Step(self.task.reward(before, self.scenes, outcomes), outcomes)

    def pictures_of(self, scenes: np.ndarray) -> np.ndarray:
        """Lay out each of ``scenes`` and take its picture, (n, 128, 128, 3). The running episode then goes on."""
        pictures = []
        with self.set_aside():
            for scene in scenes[:, None]:
                self._start(scene, 0)
                pictures.append(self.pictures)
        return np.concatenate(pictures)

    def play(self, q_values: Callable[[np.ndarray], np.ndarray], scenes: np.ndarray, rules: Rules) -> Played:
        """Play scenes greedily to their end, under the referee. The running episode then goes on.

        Args:
            q_values: From the network's pictures (n, 128, 128, 3) to Q-values (n, 5).
            scenes: Shape (episodes,).
            rules: What ends these episodes, in place of the rules that are practised.

        Raises:
            CellError: If the cell fails.
        """
        episodes: list[Episode] = []

        def choose(_: np.ndarray, __: np.ndarray) -> np.ndarray:
            pictures = self._align(self.cell.picture()[None])
            return q_values(pictures).argmax(axis=1)

        with self.set_aside():
            for scene in scenes[:, None]:
                self.cell.set_scene(scene)
                episodes += run_episodes(CellArena(self.cell, self.cell), ControllerPlayer(choose), rules)
        return Played.of(episodes)

    @contextmanager
    def set_aside(self) -> Iterator[None]:
        """Let the cell be used for something else, and then put the running episode back."""
        running = self.state_dict()
        yield
        self.load_state_dict(running)

    def state_dict(self) -> dict[str, Any]:
        """Its part of a checkpoint."""
        return {"scenes": self.scenes.view(np.uint8), "actions": self._actions}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Go back to a ``state`` that ``state_dict`` gave."""
        self._start(state["scenes"].copy().view(SCENE), state["actions"])

    def _start(self, scenes: np.ndarray, actions: int) -> None:
        self.cell.set_scene(scenes)
        self._actions = actions
        self._observe()

    def _observe(self) -> bool:
        """Look again, and return whether an obstacle has been hit."""
        ground_truth = self.cell.ground_truth()
        self.scenes = ground_truth.scenes
        self.pictures = self._align(self.cell.picture()[None])
        return ground_truth.collided
