"""How an episode ends, for every simulator."""

from __future__ import annotations

from enum import IntEnum

import numpy as np
from pydantic import Field

from baxter_push.settings import Length, Settings
from baxter_push.task.geometry import Geometry
from baxter_push.task.scene import Record, object_of, obstacle_mask, target_of, xy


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


def distance(one: Record, other: Record) -> np.ndarray:
    """Between the centres of two things on the table, or of two batches of them, in metres."""
    return np.hypot(one["x"] - other["x"], one["y"] - other["y"])


def distance_to_goal(scenes: np.ndarray) -> np.ndarray:
    """How far each scene's cube is from its target, in metres."""
    return distance(object_of(scenes), target_of(scenes))


def at_goals(scenes: np.ndarray, rules: Rules) -> np.ndarray:
    """Whether every goal of each scene is met, shape (n,)."""
    return distance_to_goal(scenes) < rules.success_radius


def obstacles_moved(start: np.ndarray, now: np.ndarray, rules: Rules) -> np.ndarray:
    """Eq. 5, for simulators whose obstacles can move."""
    shift = np.linalg.norm(xy(now["obstacles"]) - xy(start["obstacles"]), axis=-1)
    return ((shift > rules.obstacle_shift) & obstacle_mask(start)).any(axis=1)


def judge(
    scenes: np.ndarray, collided: np.ndarray, actions_taken: np.ndarray, geometry: Geometry, rules: Rules
) -> np.ndarray:
    """The Outcome of each scene after an action. Collision outranks bounds, then success, then timeout."""
    outcomes = np.zeros(len(scenes), np.int8)
    outcomes[actions_taken >= rules.max_actions] = int(Outcome.TIMEOUT)
    outcomes[at_goals(scenes, rules)] = int(Outcome.SUCCESS)
    outcomes[~geometry.on_surface(xy(scenes["tool"]))] = int(Outcome.BOUNDS)
    outcomes[collided] = int(Outcome.COLLISION)
    return outcomes
