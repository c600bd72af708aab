"""The simulated twin of a real table: it draws a measured scene, and says which moves are safe in it."""

from __future__ import annotations

import numpy as np

from baxter_push.cell.interface import SimulatedCell
from baxter_push.sim.appearance import plain_appearance
from baxter_push.sim.physics import Pusher
from baxter_push.sim.renderer import Renderer
from baxter_push.sim.settings import WorldSettings
from baxter_push.task.scene import bodies_of, xy
from baxter_push.task.shapes import obstacle_gaps

_SLICES = 4  # Of a move. The gap is checked after each.
_ROUNDING = 1e-5  # Metres of gap that a move along an obstacle may seem to lose.


class Twin:
    """A twin in the built-in simulator.

    Args:
        world: The geometry and the physics.
        clearance: The least gap to an obstacle, and to the edge of the work-surface, in metres.
    """

    def __init__(self, world: WorldSettings, clearance: float) -> None:
        self._geometry = world.task
        self._clearance = clearance
        self._pusher = Pusher(world.task, world.physics)
        self._renderer = Renderer(world.task, textured=False)
        self._appearance = plain_appearance(world.task, world.palette)
        self._tool_parts = bodies_of(*world.task.tool_parts.values())

    def picture(self, scenes: np.ndarray) -> np.ndarray:
        """Draw a scene as the task's own camera sees it, in RGB uint8.

        Args:
            scenes: One scene, shape (1,).
        """
        return self._renderer.render(scenes, self._appearance)[0]

    def moved(self, scenes: np.ndarray, tool: np.ndarray) -> np.ndarray:
        """Predict the scene after its tool has gone straight to another position.

        Args:
            scenes: One scene, shape (1,). It is left as it is.
            tool: The (x, y) at which the tool ends.
        """
        after = scenes.copy()
        self._pusher.push(after, tool - xy(scenes["tool"]))
        return after

    def allows(self, scenes: np.ndarray, action: int) -> bool:
        """Whether a move stays on the work-surface and keeps the clearance, or loses none of what is left of it.

        Args:
            scenes: One scene, shape (1,). It is left as it is.
            action: From 0 to 4.
        """
        least_gap = min(self._clearance, self._gap(scenes) - _ROUNDING)
        after = scenes.copy()
        for _ in range(_SLICES):
            touched = self._pusher.push(after, self._geometry.moves[[action]] / _SLICES)
            if touched[0] or self._gap(after) < least_gap:
                return False
        return bool(self._geometry.on_surface(xy(after["tool"]), -self._clearance)[0])

    def _gap(self, scenes: np.ndarray) -> float:
        return obstacle_gaps(scenes, self._tool_parts)[0]


class CellTwin(Twin):
    """A twin in a simulated cell, such as Gazebo. A move must be safe both in it and in the built-in simulator.

    Args:
        cell: The simulated cell, which nothing else may use.
        world: The geometry and the physics.
        clearance: The least gap to an obstacle, and to the edge of the work-surface, in metres.
    """

    def __init__(self, cell: SimulatedCell, world: WorldSettings, clearance: float) -> None:
        super().__init__(world, clearance)
        self._cell = cell

    def picture(self, scenes: np.ndarray) -> np.ndarray:
        self._cell.set_scene(scenes)
        return self._cell.picture()

    def allows(self, scenes: np.ndarray, action: int) -> bool:
        if not super().allows(scenes, action):
            return False
        self._cell.set_scene(scenes)
        self._cell.push(action)
        return not self._cell.ground_truth().collided
