"""A simulated cell as a world to learn in: actions go through the push action, and pictures come from the camera."""

from __future__ import annotations

from typing import Any, Callable

import numpy as np

from baxter_push.cell.interface import SimulatedCell
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.sim.settings import WorldSettings
from baxter_push.sim.simulator import Step
from baxter_push.task.generation import draw_scenes
from baxter_push.task.reward import Rewarder
from baxter_push.task.rules import Outcome, judge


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
        before, geometry, collided, refused = self.scenes.copy(), self._settings.task, False, False
        try:
            self._cell.push(int(actions[0]))
            collided = self._observe()
        except MotionError as error:
            if error.fault != Fault.BOUNDS:
                raise
            refused = True
        self._actions += 1
        outcomes = judge(self.scenes, np.array([collided]), np.array([self._actions]), geometry, self._settings.rules)
        outcomes[refused] = Outcome.BOUNDS
        return Step(self._reward(before, self.scenes, outcomes), outcomes)

    def state_dict(self) -> dict[str, Any]:
        return {"scenes": self.scenes.view(np.uint8), "actions": self._actions}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._start(state["scenes"].copy().view(self.scenes.dtype), state["actions"])
