"""Playing scenes to their end in the built-in simulator."""

from __future__ import annotations

from typing import Callable, NamedTuple

import numpy as np

from baxter_push.sim.appearance import draw_appearances, refresh_grain
from baxter_push.sim.renderer import Renderer
from baxter_push.sim.settings import Look, WorldSettings
from baxter_push.sim.simulator import Simulator
from baxter_push.task.rules import Outcome

# From the running scenes, and which episodes they are, to actions.
Driver = Callable[[np.ndarray, np.ndarray], np.ndarray]
# Is shown the episodes, their pictures and their Q-values.
Watcher = Callable[[np.ndarray, np.ndarray, np.ndarray], None]
_PICTURE_BATCH = 64
_STOCK = 256  # Appearances are drawn in bulk, as one costs nearly as much.


class Played(NamedTuple):
    outcomes: np.ndarray
    actions: np.ndarray
    final: np.ndarray

    @property
    def success_rate(self) -> float:
        return float(np.mean(self.outcomes == Outcome.SUCCESS))


def play(driver: Driver, scenes: np.ndarray, settings: WorldSettings, rng: np.random.Generator) -> Played:
    simulator = Simulator(settings, scenes, rng)
    played = Played(np.zeros(len(scenes), np.int8), np.zeros(len(scenes), int), scenes.copy())
    running = np.arange(len(scenes))
    while len(running):
        outcomes = simulator.step(driver(simulator.scenes, running)).outcomes
        ended = outcomes != Outcome.RUNNING
        played.actions[running] += 1
        played.outcomes[running], played.final[running[ended]] = outcomes, simulator.scenes[ended]
        simulator.keep(~ended)
        running = running[~ended]
    return played


class Viewer:
    """The camera of a set of episodes: each keeps its own appearance, and each picture has fresh noise."""

    def __init__(self, episodes: int, settings: WorldSettings, rng: np.random.Generator) -> None:
        self._settings, self.rng = settings, rng
        self._renderer = Renderer(settings.task, textured=settings.look.variety > 0)
        self.appearances = draw_appearances(episodes, settings.task, settings.look, rng)
        self._stock, self._varies = self.appearances[:0], settings.look != Look()

    def renew(self, which: np.ndarray) -> None:
        """New appearances where the mask is set."""
        if not self._varies:
            return
        settings, count = self._settings, int(which.sum())
        if len(self._stock) < count:
            self._stock = draw_appearances(max(count, _STOCK), settings.task, settings.look, self.rng)
        self.appearances[which], self._stock = self._stock[:count], self._stock[count:]

    def pictures(self, scenes: np.ndarray, episodes: np.ndarray | None = None) -> np.ndarray:
        appearances = self.appearances if episodes is None else self.appearances.take(episodes)
        if self._settings.look.variety:
            refresh_grain(appearances, self.rng)
        return self._renderer.render(scenes, appearances)

    def driver(self, q_values: Callable[[np.ndarray], np.ndarray], watch: Watcher | None = None) -> Driver:
        """Drive greedily by a function from pictures to Q-values, which is shown nothing else."""

        def choose(scenes: np.ndarray, episodes: np.ndarray) -> np.ndarray:
            pictures = self.pictures(scenes, episodes)
            q = q_values(pictures)
            if watch:
                watch(episodes, pictures, q)
            return q.argmax(axis=1)

        def drive(scenes: np.ndarray, episodes: np.ndarray) -> np.ndarray:
            batches = (slice(at, at + _PICTURE_BATCH) for at in range(0, len(scenes), _PICTURE_BATCH))
            return np.concatenate([choose(scenes[batch], episodes[batch]) for batch in batches])

        return drive
