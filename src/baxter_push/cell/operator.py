"""Whoever puts things on a cell's table."""

from __future__ import annotations

from typing import Protocol

import numpy as np

from baxter_push.cell.interface import SimulatedCell
from baxter_push.sim.settings import WorldSettings
from baxter_push.task.generation import draw_scenes
from baxter_push.task.scene import cube_body, new_scene, target_of, xy

LOAD_FORK = "Put the object in the fork, leave only the target on the table, and stand clear"
LAY_OUT = "Lay out the object, the obstacles and the target, and stand clear"
STAND_CLEAR = "The arm will go home next, so stand clear"
# The least and the most by which the stand-in misplaces the cube in the fork: x and y in metres, and yaw in radians.
_LOADING_ERROR = ((-0.004, 0.004, -0.1), (0.004, 0.008, 0.1))


class Operator(Protocol):
    """Whoever puts things on the table. ``tool`` is where the fork stands meanwhile: its (x, y) in metres."""

    def load_fork(self, tool: np.ndarray) -> None:
        """Return once the cube is in the fork and the rest of the table is clear."""

    def lay_out(self, tool: np.ndarray) -> None:
        """Return once a new scene is on the table."""

    def stand_clear(self, why: str) -> None:
        """Return once their hands are away from the table, where they may be for the reason ``why``."""

    def approves(self, what: str) -> bool:
        """Whether they agree to go on, having been told ``what`` has happened or will happen."""

    def objects(self) -> bool:
        """Whether they have asked, since the last question, to discard the episode."""


class Judge(Operator, Protocol):
    """An operator who also says how each trial ended."""

    def on_target(self) -> bool:
        """Whether the cube is on the target."""

    def collided(self) -> bool:
        """Whether an obstacle has been moved."""


class StandInOperator:
    """Lays scenes out in a simulated cell, a little carelessly. It tells the pipeline nothing about them.

    Args:
        cell: Whose table it is.
        world: The scene distribution.
        rng: Draws the scenes.
    """

    def __init__(self, cell: SimulatedCell, world: WorldSettings, rng: np.random.Generator) -> None:
        self._cell = cell
        self._world = world
        self._rng = rng

    def _draw(self, tool: np.ndarray) -> np.ndarray:
        ranges = self._world.scenes.overlaid({"tool_x": (tool[0], tool[0]), "tool_y": tool[1]})
        return draw_scenes(1, self._world.task, ranges, self._rng)

    def load_fork(self, tool: np.ndarray) -> None:
        drawn = self._draw(tool)
        dx, dy, yaw = self._rng.uniform(*_LOADING_ERROR)
        cube = cube_body(tool[0] + dx, tool[1] + dy, yaw, self._world.task.cube)
        self._cell.set_scene(new_scene(xy(drawn["tool"]), cube, xy(target_of(drawn))))

    def lay_out(self, tool: np.ndarray) -> None:
        self._cell.set_scene(self._draw(tool))

    def stand_clear(self, why: str) -> None:
        """It has no hands."""

    def approves(self, what: str) -> bool:
        return True

    def objects(self) -> bool:
        return False
