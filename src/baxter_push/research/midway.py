"""Scenes from the middle of episodes, as inputs for measurements."""

from __future__ import annotations

import numpy as np

from baxter_push.envs.rollout import greedy
from baxter_push.evaluation.scenes import scoring_scenes
from baxter_push.policy.policy import Policy
from baxter_push.sim.settings import WorldSettings
from baxter_push.sim.simulator import Simulator
from baxter_push.sim.viewer import Viewer
from baxter_push.task.rules import Outcome

_USUAL_ACTIONS = 45  # In an episode.


def midway_scenes(policy: Policy, count: int, world: WorldSettings, seed: int) -> np.ndarray:
    """Scenes from random moments of a policy's episodes.

    Args:
        policy: Drives greedily.
        count: How many.
        world: The task, its physics and its pictures.
        seed: Draws the scenes and the moments.
    """
    rng = np.random.default_rng(seed)
    simulator = Simulator(world, scoring_scenes(count, world, seed), rng)
    controller = greedy(Viewer(count, world, rng), policy.q_values)
    moments = rng.integers(_USUAL_ACTIONS, size=count)
    scenes = simulator.scenes.copy()
    running = np.ones(count, bool)
    for step in range(moments.max()):
        actions = controller(simulator.scenes, np.arange(count))
        running &= simulator.step(actions).outcomes == Outcome.RUNNING
        running &= step < moments
        scenes[running] = simulator.scenes[running]
    return scenes
