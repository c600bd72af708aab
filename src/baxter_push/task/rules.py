"""How an episode ends, for every simulator."""

from __future__ import annotations

from enum import IntEnum

import numpy as np
from pydantic import Field

from baxter_push.settings import Length, Settings
from baxter_push.task.geometry import Task
from baxter_push.task.scene import obstacle_mask, xy


class Outcome(IntEnum):
    RUNNING = 0
    COLLISION = 1
    BOUNDS = 2
    SUCCESS = 3
    TIMEOUT = 4

    @property
    def label(self) -> str:
        return self.name.lower()


class Rules(Settings):
    success_radius: Length = 0.02
    obstacle_shift: Length = Field(default=0.002, description="An obstacle that has moved farther was hit")
    max_actions: int = Field(default=150, gt=0, le=2000)


def distance(scenes: np.ndarray, one: str, other: str) -> np.ndarray:
    a, b = scenes[one], scenes[other]
    return np.hypot(a["x"] - b["x"], a["y"] - b["y"])


def obstacles_moved(start: np.ndarray, now: np.ndarray, rules: Rules) -> np.ndarray:
    """Eq. 5, for simulators whose obstacles can move."""
    shift = np.linalg.norm(xy(now["obstacles"]) - xy(start["obstacles"]), axis=-1)
    return ((shift > rules.obstacle_shift) & obstacle_mask(start)).any(axis=1)


def judge(scenes: np.ndarray, collided: np.ndarray, actions_taken: np.ndarray, task: Task, rules: Rules) -> np.ndarray:
    """The Outcome of each scene after an action. Collision outranks bounds, then success, then timeout."""
    outcomes = np.zeros(len(scenes), np.int8)
    outcomes[actions_taken >= rules.max_actions] = int(Outcome.TIMEOUT)
    outcomes[distance(scenes, "object", "target") < rules.success_radius] = int(Outcome.SUCCESS)
    outcomes[~task.on_surface(xy(scenes["tool"]))] = int(Outcome.BOUNDS)
    outcomes[collided] = int(Outcome.COLLISION)
    return outcomes
