"""Carrying the cube over the work-surface in the fork, so that its place is known without seeing it."""

from __future__ import annotations

from typing import Iterator, Protocol

import numpy as np

from baxter_push.motion.cell import Cell, SimulatedCell
from baxter_push.sim.physics import Pusher
from baxter_push.sim.settings import WorldSettings
from baxter_push.task.generation import draw_scenes
from baxter_push.task.geometry import FORWARD, LEFT, RIGHT, Task
from baxter_push.task.scene import SCENE, cube_body, xy

_SEATING = 3  # Steps forward that bring the cube against the back plate.
_WIDTH, _LENGTH = 0.73, 0.24  # Of the work-surface, for each leg.


class Operator(Protocol):
    """Whoever puts things on the table."""

    def load_fork(self, tool: np.ndarray) -> None:
        """Return once the cube is in the fork and the rest of the table is clear."""

    def lay_out(self, tool: np.ndarray) -> None:
        """Return once a new scene is on the table."""

    def stand_clear(self, why: str) -> None:
        """Return once their hands are away from the table, where they may be for the reason ``why``."""

    def approves(self, what: str) -> bool: ...

    def objects(self) -> bool:
        """Whether they have asked, since the last question, to discard the episode."""


def loaded_scene(tool: np.ndarray, task: Task) -> np.ndarray:
    scenes = np.zeros(1, SCENE)
    scenes["object"], scenes["tool"] = cube_body(tool[0], tool[1], 0.0, task.cube), tuple(tool)
    return scenes


class StandInOperator:
    """Lays scenes out in a simulated cell, a little carelessly. It tells the pipeline nothing about them."""

    def __init__(self, cell: SimulatedCell, world: WorldSettings, rng: np.random.Generator) -> None:
        self._cell, self._world, self._rng = cell, world, rng

    def _draw(self, tool: np.ndarray) -> np.ndarray:
        ranges = self._world.scenes.overlaid({"tool_x": (tool[0], tool[0]), "tool_y": tool[1]})
        return draw_scenes(1, self._world.task, ranges, self._rng)

    def load_fork(self, tool: np.ndarray) -> None:
        scenes, (dx, dy, yaw) = self._draw(tool), self._rng.uniform((-0.004, 0.004, -0.1), (0.004, 0.008, 0.1))
        scenes["object"] = cube_body(tool[0] + dx, tool[1] + dy, yaw, self._world.task.cube)
        scenes["obstacle_count"] = 0
        self._cell.set_scene(scenes)

    def lay_out(self, tool: np.ndarray) -> None:
        self._cell.set_scene(self._draw(tool))

    def stand_clear(self, why: str) -> None:
        """It has no hands."""

    def approves(self, what: str) -> bool:
        return True

    def objects(self) -> bool:
        return False


def zigzag(task: Task) -> list[int]:
    """Actions, from the middle of the near edge. On the default table there are 100."""
    across = 2 * round(_WIDTH * np.ptp(task.surface_x) / task.step / 2)
    along = [FORWARD] * round(_LENGTH * np.ptp(task.surface_y) / task.step)
    legs = [[FORWARD] * _SEATING, [LEFT] * (across // 2), along, [RIGHT] * across, along, [LEFT] * across, along]
    return [action for leg in [*legs, [RIGHT] * (across // 4 + 1)] for action in leg]


def carry(cell: Cell, operator: Operator, world: WorldSettings) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """After each move, yield the scene (without its target) and the measured tool position.

    Nothing is yielded until the back plate and a prong have both pushed the cube, which fixes its place in the fork.
    """
    task, pusher = world.task, Pusher(world.task, world.physics)
    tool = cell.home((float(np.mean(task.surface_x)), world.scenes.tool_y))
    operator.load_fork(tool)
    scenes, seated = loaded_scene(tool, task), _SEATING + int(np.ceil((task.fork.pocket - task.cube) / task.step))
    for count, action in enumerate(zigzag(task), 1):
        tool = cell.push(action)
        pusher.push(scenes, tool - xy(scenes["tool"]))
        if count > seated:
            yield scenes.copy(), tool
