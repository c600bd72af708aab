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

_SLICES = 4


class Twin:
    """The built-in simulator."""

    def __init__(self, world: WorldSettings, clearance: float) -> None:
        self._geometry, self._clearance, self._pusher = world.task, clearance, Pusher(world.task, world.physics)
        self._renderer, self._parts = Renderer(world.task, textured=False), bodies_of(*world.task.tool_parts.values())

    def picture(self, scenes: np.ndarray) -> np.ndarray:
        return self._renderer.render(scenes, plain_appearance(self._geometry))[0]

    def moved(self, scenes: np.ndarray, tool: np.ndarray) -> np.ndarray:
        """The scene after its tool has gone straight to ``tool``."""
        after = scenes.copy()
        self._pusher.push(after, tool - xy(scenes["tool"]))
        return after

    def allows(self, scenes: np.ndarray, action: int) -> bool:
        """Whether the move stays on the work-surface and keeps its clearance, or loses none of what is left."""
        after, least = scenes.copy(), min(self._clearance, obstacle_gaps(scenes, self._parts)[0] - 1e-5)
        for _ in range(_SLICES):
            touched = self._pusher.push(after, self._geometry.moves[[action]] / _SLICES)
            if touched[0] or obstacle_gaps(after, self._parts)[0] < least:
                return False
        return bool(self._geometry.on_surface(xy(after["tool"]), -self._clearance)[0])


class CellTwin(Twin):
    """A simulated cell, such as Gazebo. A move must be safe in it and in the built-in simulator."""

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
