"""Train our default learner under your own reward.

python examples/own_reward.py FOLDER [SECTION.KEY=VALUE...]
"""

import sys

import numpy as np

import baxter_push as bp

STEP = 0.01  # Metres.
STEP_COST = 0.1
ENDINGS = {"success": 0.5, "collision": -0.9, "bounds": -0.9}


def way_left(poses: dict) -> float:
    """From the tool to the cube, and on to the target, in steps."""
    cube = poses["object"][:2]
    return (np.linalg.norm(poses["tool"][:2] - cube) + np.linalg.norm(cube - poses["target"])) / STEP


def reward(before: dict, after: dict, outcome: str) -> float:
    """A step straight towards the goal is free, and any other costs."""
    progress = way_left(before) - way_left(after)
    return STEP_COST * (progress - 1) + ENDINGS.get(outcome, 0.0)


folder, *settings = sys.argv[1:]
config = bp.load_config(recipe="fast", assignments=settings)
print(bp.train(folder, config, reward=reward))
