"""The built-in simulator's camera."""

from __future__ import annotations

import numpy as np

from baxter_push.sim.appearance import draw_appearances, refresh_grain
from baxter_push.sim.renderer import Renderer
from baxter_push.sim.settings import Randomisation, WorldSettings

_STOCK = 256  # Appearances are drawn ahead, since one costs nearly as much as many.


class Viewer:
    """The camera of a set of episodes: each keeps its own appearance, and each picture has fresh noise.

    Args:
        episodes: How many.
        settings: The geometry, and how pictures vary.
        rng: Draws appearances and noise.
    """

    def __init__(self, episodes: int, settings: WorldSettings, rng: np.random.Generator) -> None:
        self._geometry = settings.task
        self._randomisation = settings.look
        self._palette = settings.palette
        self._varies = settings.look != Randomisation()
        self._renderer = Renderer(settings.task, textured=settings.look.variety > 0)
        self.appearances = draw_appearances(episodes, settings.task, settings.look, rng, settings.palette)
        self.use_generator(rng)

    def use_generator(self, rng: np.random.Generator) -> None:
        """From now on, draw everything from ``rng`` and nothing from what was drawn ahead."""
        self.rng = rng
        self._stock = self.appearances[:0]

    def renew(self, which: np.ndarray) -> None:
        """Give new appearances to the episodes where the mask ``which`` is set."""
        if not self._varies:
            return
        count = np.count_nonzero(which)
        if len(self._stock) < count:
            ahead = max(count, _STOCK)
            self._stock = draw_appearances(ahead, self._geometry, self._randomisation, self.rng, self._palette)
        self.appearances[which] = self._stock[:count]
        self._stock = self._stock[count:]

    def shows_hand(self, episodes: np.ndarray) -> np.ndarray:
        """Whether the latest picture of each of these ``episodes`` shows a hand."""
        return np.zeros(len(episodes), bool)

    def pictures(self, scenes: np.ndarray, episodes: np.ndarray | None = None) -> np.ndarray:
        """RGB pictures, uint8 (n, 128, 128, 3).

        Args:
            scenes: A batch of n.
            episodes: Which episode each scene is from. All of them, in order, if not given.
        """
        appearances = self.appearances if episodes is None else self.appearances.take(episodes)
        if self._randomisation.variety:
            refresh_grain(appearances, self.rng)
        return self._renderer.render(scenes, appearances)
