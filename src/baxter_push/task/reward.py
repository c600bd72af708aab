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

_MOST_ROUTE_STEPS = 15  # That one action can gain or lose. A route's length jumps when the cube slips out.


class Reward(Settings):
    """The weights of the reward's terms. The defaults are the paper's."""

    tool: NonNegativeFloat = Field(default=0.1, description="For each step that the tool gains on the cube (alpha 1)")
    target: NonNegativeFloat = Field(
        default=0.2, description="For each step that the cube gains on the target (alpha 2)"
    )
    success: NonNegativeFloat = Field(default=1.0, description="For a success (alpha 3)")
    failure: NonNegativeFloat = Field(default=1.0, description="The cost of a failure (alpha 3)")
    route: NonNegativeFloat = Field(default=0.0, description="For each step gained along the way round the obstacles")
    step_cost: NonNegativeFloat = Field(default=0.0, description="The cost of every action")
    clearance_cost: NonNegativeFloat = Field(
        default=0.0, description="The cost of a step that ends touching an obstacle"
    )
    clearance: Length = Field(default=0.015, description="The gap at which that cost has fallen to nothing, in metres")


class Rewarder:
    """The reward of the paper's task: r = a1 r_tool + a2 r_target + a3 r_task (Eq. 8), and our additions to it.

    r_tool and r_target are how much nearer the tool came to the object, and the object to the target, in steps.
    The route term is the same measure taken round the obstacles; a step that fails never gains by it.

    Args:
        geometry: Gives the step's length and the tool's shape.
        weights: Of each term.
    """

    def __init__(self, geometry: Geometry, weights: Reward) -> None:
        self._step = geometry.step
        self._weights = weights
        self._parts = bodies_of(*geometry.tool_parts.values())
        self._routes = Routes(geometry, weights.clearance)
        self._ending_rewards = np.full(len(Outcome), -weights.failure)
        self._ending_rewards[Outcome.RUNNING] = 0.0
        self._ending_rewards[Outcome.SUCCESS] = weights.success

    def __call__(self, before: np.ndarray, after: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
        """The reward for one action in each scene.

        Args:
            before: The scenes before it, shape (n,).
            after: And after it.
            outcomes: What ``judge`` made of ``after``.

        Returns:
            Shape (n,), float32.
        """
        weights = self._weights
        endings = self._ending_rewards[outcomes]
        total = endings - weights.step_cost
        total += weights.tool * (_distance_to_cube(before) - _distance_to_cube(after)) / self._step
        total += weights.target * (distance_to_goal(before) - distance_to_goal(after)) / self._step
        if weights.route:
            steps_gained = (self._routes.lengths(before) - self._routes.lengths(after)) / self._step
            most_gained = np.where(endings < 0, 0, _MOST_ROUTE_STEPS)
            total += weights.route * steps_gained.clip(-_MOST_ROUTE_STEPS, most_gained)
        if weights.clearance_cost:
            closeness = np.clip(1 - obstacle_gaps(after, self._parts) / weights.clearance, 0, 1)
            total -= weights.clearance_cost * closeness**2
        return total.astype(np.float32)


def _distance_to_cube(scenes: np.ndarray) -> np.ndarray:
    return distance(scenes["tool"], object_of(scenes))
