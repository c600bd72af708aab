"""Playing scenes to their end in the built-in simulator."""

from __future__ import annotations

from typing import Callable, NamedTuple

import numpy as np

from baxter_push.sim.settings import WorldSettings
from baxter_push.sim.simulator import Simulator
from baxter_push.sim.viewer import Viewer
from baxter_push.task.rules import Outcome

# From the running scenes, and which episodes they are, to actions.
Controller = Callable[[np.ndarray, np.ndarray], np.ndarray]
# Is shown the episodes, their pictures and their Q-values.
Watcher = Callable[[np.ndarray, np.ndarray, np.ndarray], None]
_PICTURE_BATCH = 64


class Played(NamedTuple):
    outcomes: np.ndarray
    actions: np.ndarray
    final: np.ndarray

    @property
    def success_rate(self) -> float:
        return float(np.mean(self.outcomes == Outcome.SUCCESS))


def play(controller: Controller, scenes: np.ndarray, settings: WorldSettings, rng: np.random.Generator) -> Played:
    simulator = Simulator(settings, scenes, rng)
    played = Played(np.zeros(len(scenes), np.int8), np.zeros(len(scenes), int), scenes.copy())
    running = np.arange(len(scenes))
    while len(running):
        outcomes = simulator.step(controller(simulator.scenes, running)).outcomes
        ended = outcomes != Outcome.RUNNING
        played.actions[running] += 1
        played.outcomes[running], played.final[running[ended]] = outcomes, simulator.scenes[ended]
        simulator.keep(~ended)
        running = running[~ended]
    return played


def greedy(viewer: Viewer, q_values: Callable[[np.ndarray], np.ndarray], watch: Watcher | None = None) -> Controller:
    """Drive greedily by a function from pictures to Q-values, which is shown nothing else."""

    def choose(scenes: np.ndarray, episodes: np.ndarray) -> np.ndarray:
        pictures = viewer.pictures(scenes, episodes)
        q = q_values(pictures)
        if watch:
            watch(episodes, pictures, q)
        return q.argmax(axis=1)

    def drive(scenes: np.ndarray, episodes: np.ndarray) -> np.ndarray:
        batches = (slice(at, at + _PICTURE_BATCH) for at in range(0, len(scenes), _PICTURE_BATCH))
        return np.concatenate([choose(scenes[batch], episodes[batch]) for batch in batches])

    return drive
