"""Inputs for the benchmarks."""

from __future__ import annotations

import numpy as np

from baxter_push.config import Config
from baxter_push.policy.policy import Policy
from baxter_push.research.midway import midway_scenes
from baxter_push.sim.appearance import plain_appearance, set_projection
from baxter_push.sim.labs import lab_named
from baxter_push.sim.renderer import Renderer
from baxter_push.sim_to_real.pairs import Pairs
from baxter_push.task.camera import projection_of
from baxter_push.task.geometry import PICTURE_SIZE

_PAIRS_PER_EPISODE = 50


def rendered_pairs(policy: Policy, count: int, config: Config) -> Pairs:
    """Pairs that the built-in renderer draws from the distinct camera's place.

    Args:
        policy: It plays the episodes that the scenes come from.
        count: How many.
        config: The task and the seed.
    """
    appearance = plain_appearance(config.task)
    scenes = midway_scenes(policy, count, config.world, config.seed)
    set_projection(appearance, projection_of(lab_named("distinct", config.task).camera))
    pictures = Renderer(config.task).render(scenes, appearance)
    return Pairs(pictures, scenes, np.arange(count) // _PAIRS_PER_EPISODE, (PICTURE_SIZE, PICTURE_SIZE))
