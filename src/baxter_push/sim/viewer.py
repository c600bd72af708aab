"""The built-in simulator's camera."""

from __future__ import annotations

import numpy as np

from baxter_push.sim.appearance import draw_appearances, refresh_grain
from baxter_push.sim.renderer import Renderer
from baxter_push.sim.settings import Randomisation, WorldSettings

_STOCK = 256  # Appearances are drawn in bulk, as one costs nearly as much.


class Viewer:
    """The camera of a set of episodes: each keeps its own appearance, and each picture has fresh noise."""

    def __init__(self, episodes: int, settings: WorldSettings, rng: np.random.Generator) -> None:
        self._settings, self.rng = settings, rng
        self._renderer = Renderer(settings.task, textured=settings.look.variety > 0)
        self.appearances = draw_appearances(episodes, settings.task, settings.look, rng)
        self._stock, self._varies = self.appearances[:0], settings.look != Randomisation()

    def renew(self, which: np.ndarray) -> None:
        """New appearances where the mask is set."""
        if not self._varies:
            return
        settings, count = self._settings, int(which.sum())
        if len(self._stock) < count:
            self._stock = draw_appearances(max(count, _STOCK), settings.task, settings.look, self.rng)
        self.appearances[which], self._stock = self._stock[:count], self._stock[count:]

    def pictures(self, scenes: np.ndarray, episodes: np.ndarray | None = None) -> np.ndarray:
        appearances = self.appearances if episodes is None else self.appearances.take(episodes)
        if self._settings.look.variety:
            refresh_grain(appearances, self.rng)
        return self._renderer.render(scenes, appearances)
