"""A simulated cell as a world to learn in: actions go through the push action, and pictures come from the camera."""

from __future__ import annotations

from contextlib import contextmanager
from typing import Any, Callable, Iterator

import numpy as np

from baxter_push.cell.interface import SimulatedCell
from baxter_push.envs.rollout import Played, Watcher
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.sim.settings import WorldSettings
from baxter_push.sim.simulator import Step
from baxter_push.task.generation import draw_scenes
from baxter_push.task.reward import Rewarder
from baxter_push.task.rules import Outcome, Rules, judge


class CellWorld:
    """A batch of one. Rules and reward are the ones that the built-in simulator uses."""

    def __init__(
        self,
        cell: SimulatedCell,
        align: Callable[[np.ndarray], np.ndarray],
        settings: WorldSettings,
        rng: np.random.Generator,
    ) -> None:
        """``align`` turns a batch of the camera's pictures into the network's."""
        self._cell, self._align, self._settings, self._rng = cell, align, settings, rng
        self._reward = Rewarder(settings.task, settings.reward)
        self.reset(np.ones(1, bool))

    def reset(self, which: np.ndarray) -> None:
        if which[0]:
            self._start(draw_scenes(1, self._settings.task, self._settings.scenes, self._rng), 0)

    def _start(self, scenes: np.ndarray, actions: int) -> None:
        self._cell.set_scene(scenes)
        self._actions = actions
        self._observe()

    def _observe(self) -> bool:
        truth = self._cell.ground_truth()
        self.scenes, self.pictures = truth.scenes, self._align(self._cell.picture()[None])
        return truth.collided

    def step(self, actions: np.ndarray) -> Step:
        before = self.scenes.copy()
        outcomes = self._push(int(actions[0]), self._settings.rules)
        return Step(self._reward(before, self.scenes, outcomes), outcomes)

    def _push(self, action: int, rules: Rules) -> np.ndarray:
        self._actions += 1
        try:
            self._cell.push(action)
        except MotionError as error:
            if error.fault != Fault.BOUNDS:
                raise
            return np.array([Outcome.BOUNDS], np.int8)
        collided = self._observe()
        return judge(self.scenes, np.array([collided]), np.array([self._actions]), self._settings.task, rules)

    @contextmanager
    def _episode_set_aside(self) -> Iterator[None]:
        running = self.state_dict()
        yield
        self.load_state_dict(running)

    def pictures_of(self, scenes: np.ndarray) -> np.ndarray:
        """Lay each scene out and take its picture, shape (n, 128, 128, 3). The running episode then goes on."""
        pictures = []
        with self._episode_set_aside():
            for scene in scenes[:, None]:
                self._start(scene, 0)
                pictures.append(self.pictures)
        return np.concatenate(pictures)

    def play(
        self,
        q_values: Callable[[np.ndarray], np.ndarray],
        scenes: np.ndarray,
        rules: Rules,
        watch: Watcher | None = None,
    ) -> Played:
        """Play scenes greedily to their end in the cell. The running episode then goes on from where it was.

        Args:
            q_values: From the network's pictures (n, 128, 128, 3) to Q-values (n, 5).
            scenes: Shape (episodes,).
            rules: What ends these episodes, in place of the rules that are practised.
            watch: Is shown every picture, the last of each episode included.
        """
        played = Played(np.zeros(len(scenes), np.int8), np.zeros(len(scenes), int), scenes.copy())
        with self._episode_set_aside():
            for episode, scene in enumerate(scenes[:, None]):
                self._start(scene, 0)
                while True:
                    q = q_values(self.pictures)
                    if watch:
                        watch(np.array([episode]), self.pictures, q)
                    if played.outcomes[episode] != Outcome.RUNNING:
                        break
                    played.outcomes[episode] = self._push(int(q.argmax()), rules)[0]
                played.actions[episode] = self._actions
                played.final[episode] = self.scenes[0]
        return played

    def state_dict(self) -> dict[str, Any]:
        return {"scenes": self.scenes.view(np.uint8), "actions": self._actions}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._start(state["scenes"].copy().view(self.scenes.dtype), state["actions"])
