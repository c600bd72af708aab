"""How an episode ends, for every simulator."""

from __future__ import annotations

import math
from enum import IntEnum

import numpy as np
from pydantic import Field

from baxter_push.compiled import f32, kernel
from baxter_push.settings import Length, Settings
from baxter_push.task.geometry import Geometry
from baxter_push.task.scene import Record, Role, has_role, object_of, target_of, xy

_QUARTER_TURN = math.pi / 2  # A cube looks the same after one.


class Outcome(IntEnum):
    """How an episode ended, if it has."""

    RUNNING = 0
    COLLISION = 1
    BOUNDS = 2
    SUCCESS = 3
    TIMEOUT = 4

    @property
    def label(self) -> str:
        """The word that files and messages use."""
        return self.name.lower()


class Rules(Settings):
    """When an episode ends."""

    success_radius: Length = Field(default=0.02, description="A cube's centre must end this near its goal, in metres")
    success_angle: float = Field(
        default=10.0, gt=0, le=45, description="Where a goal has a yaw, the cube's must end this near it, in degrees"
    )
    obstacle_shift: Length = Field(default=0.002, description="An obstacle that has moved farther was hit, in metres")
    max_actions: int = Field(default=150, gt=0, le=2000, description="An episode times out after this many actions")


def distance(one: Record, other: Record) -> np.ndarray:
    """The distance between two centres on the table, in metres.

    Args:
        one: A tool, body or goal, or a batch of them.
        other: Likewise.
    """
    return np.hypot(one["x"] - other["x"], one["y"] - other["y"])


def distance_to_goal(scenes: np.ndarray) -> np.ndarray:
    """How far the paper's cube is from its target, in metres. ``at_goals`` tests every goal.

    Args:
        scenes: Shape (n,).
    """
    return distance(object_of(scenes), target_of(scenes))


def at_goals(scenes: np.ndarray, rules: Rules) -> np.ndarray:
    """Whether every goal of each scene is met: in position and, if it has one, in yaw, modulo a quarter turn.

    Args:
        scenes: Shape (n,).
        rules: Gives the tolerances.

    Returns:
        Flags, shape (n,).
    """
    return _at_goals(scenes, rules.success_radius, math.radians(rules.success_angle))


@kernel
def _at_goals(scenes: np.ndarray, radius: float, angle: float) -> np.ndarray:
    met = np.ones(len(scenes), np.bool_)
    for i, scene in enumerate(scenes):
        for goal in scene.goals:
            if goal.in_use and not _meets(scene.bodies[goal.body].solid, goal, radius, angle):
                met[i] = False
    return met


@kernel
def _meets(cube: Record, goal: Record, radius: float, angle: float) -> bool:
    if math.hypot(cube.x - goal.x, cube.y - goal.y) >= f32(radius):
        return False
    if not goal.has_yaw:
        return True
    turn = (cube.yaw - goal.yaw) % _QUARTER_TURN
    return min(turn, _QUARTER_TURN - turn) < angle


def obstacles_moved(start: np.ndarray, now: np.ndarray, rules: Rules) -> np.ndarray:
    """Whether an obstacle was hit (Eq. 5), for simulators whose obstacles can move.

    Args:
        start: The scenes as they were laid out, shape (n,).
        now: The same scenes, later.
        rules: Gives how far an obstacle may move.

    Returns:
        Flags, shape (n,).
    """
    shifts = distance(now["bodies"]["solid"], start["bodies"]["solid"])
    hit = (shifts > rules.obstacle_shift) & has_role(start, Role.OBSTACLE)
    return hit.any(axis=1)


def judge(
    scenes: np.ndarray, collided: np.ndarray, actions_taken: np.ndarray, geometry: Geometry, rules: Rules
) -> np.ndarray:
    """The Outcome of each scene after an action. Collision outranks bounds, then success, then timeout.

    Args:
        scenes: Shape (n,).
        collided: Whether an obstacle was hit, shape (n,).
        actions_taken: In each episode so far, shape (n,).
        geometry: Gives the work-surface.
        rules: Gives the tolerances and the time limit.

    Returns:
        Values of Outcome, int8, shape (n,).
    """
    outcomes = np.zeros(len(scenes), np.int8)
    outcomes[actions_taken >= rules.max_actions] = int(Outcome.TIMEOUT)
    outcomes[at_goals(scenes, rules)] = int(Outcome.SUCCESS)
    outcomes[~geometry.on_surface(xy(scenes["tool"]))] = int(Outcome.BOUNDS)
    outcomes[collided] = int(Outcome.COLLISION)
    return outcomes
