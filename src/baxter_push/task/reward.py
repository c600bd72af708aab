"""The feedback signal, Eq. 3-10 of the paper, for every simulator."""

from __future__ import annotations

import numpy as np
from pydantic import Field, NonNegativeFloat

from baxter_push.settings import Length, Settings
from baxter_push.task.geometry import Geometry
from baxter_push.task.routes import Routes
from baxter_push.task.rules import Outcome, distance, distance_to_goal
from baxter_push.task.scene import bodies_of, object_of
from baxter_push.task.shapes import obstacle_gaps

_MOST_STEPS = 15


class Reward(Settings):
    """The defaults are the paper's."""

    tool: NonNegativeFloat = Field(default=0.1, description="alpha 1")
    target: NonNegativeFloat = Field(default=0.2, description="alpha 2")
    success: NonNegativeFloat = Field(default=1.0, description="alpha 3, for a success")
    failure: NonNegativeFloat = Field(default=1.0, description="alpha 3, for a failure")
    route: NonNegativeFloat = Field(default=0.0, description="For each step gained along the way round the obstacles")
    step_cost: NonNegativeFloat = 0.0
    clearance_cost: NonNegativeFloat = Field(
        default=0.0, description="The cost of a step that ends touching an obstacle"
    )
    clearance: Length = Field(default=0.015, description="The gap at which that cost has fallen to nothing")


def _distance_to_cube(scenes: np.ndarray) -> np.ndarray:
    return distance(scenes["tool"], object_of(scenes))


class Rewarder:
    """r = a1 r_tool + a2 r_target + a3 r_task (Eq. 8), and our additions to it.

    r_tool and r_target are how much nearer the tool came to the object, and the object to the target, in steps.
    The route term is the same measure taken round the obstacles; a step that fails never gains by it.
    """

    def __init__(self, geometry: Geometry, weights: Reward) -> None:
        self._step, self._weights = geometry.step, weights
        self._parts = bodies_of(*geometry.tool_parts.values())
        self._routes = Routes(geometry, weights.clearance)
        self._endings = np.full(len(Outcome), -weights.failure)
        self._endings[[Outcome.RUNNING, Outcome.SUCCESS]] = 0.0, weights.success

    def __call__(self, before: np.ndarray, after: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
        weights = self._weights
        total = self._endings[outcomes] - weights.step_cost
        for weight, measure in ((weights.tool, _distance_to_cube), (weights.target, distance_to_goal)):
            total += weight * (measure(before) - measure(after)) / self._step
        if weights.route:
            gained = (self._routes.lengths(before) - self._routes.lengths(after)) / self._step
            total += weights.route * gained.clip(-_MOST_STEPS, _MOST_STEPS * (self._endings[outcomes] >= 0))
        if weights.clearance_cost:
            closeness = np.clip(1 - obstacle_gaps(after, self._parts) / weights.clearance, 0, 1)
            total -= weights.clearance_cost * closeness**2
        return total.astype(np.float32)
