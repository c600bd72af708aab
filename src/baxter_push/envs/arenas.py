"""Where the episode loop plays: the built-in simulator, many episodes at once, or a cell, one at a time."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from baxter_push.cell.interface import Cell, SimulatedCell
from baxter_push.sim.settings import WorldSettings
from baxter_push.sim.simulator import Simulator
from baxter_push.sim.viewer import Viewer
from baxter_push.task.rules import Outcome
from baxter_push.task.scene import tool_poses

WAIT = -1  # In place of an action.


class Facts(NamedTuple):
    """What only a simulator knows of the running episodes."""

    scenes: np.ndarray
    collided: np.ndarray  # Where an obstacle has been hit, at any time so far.


class Arena(ABC):
    """A batch of running episodes. It shrinks as they end, and every array has a row for each that is left.

    Attributes:
        episodes: The number of each running episode.
    """

    episodes: np.ndarray

    @abstractmethod
    def pictures(self, rows: slice) -> np.ndarray:
        """What the camera shows in these ``rows``, taken since the last action: RGB uint8 (n, height, width, 3)."""

    @abstractmethod
    def tool_poses(self) -> np.ndarray:
        """The tool's measured (x, y, heading), shape (n, 3)."""

    @abstractmethod
    def facts(self) -> Facts | None:
        """What has really happened, or None on a real table."""

    @abstractmethod
    def act(self, actions: np.ndarray) -> np.ndarray:
        """Push by each of ``actions``, or stand still for ``WAIT``, and return where the tool left the surface.

        Raises:
            MotionError: If a cell refuses or fails the move, which ends its episode.
        """

    def keep(self, which: np.ndarray) -> None:
        """Drop the episodes where the mask ``which`` is not set."""
        self.episodes = self.episodes[which]


class BuiltinArena(Arena):
    """The built-in simulator. Its obstacles are fixed, so a touch is noted and the fork goes on through.

    Args:
        scenes: One for each episode.
        settings: The task, its physics and its pictures.
        rng: Draws appearances, noise and disturbances.
        viewer: The camera, with an appearance for each episode. It is not needed if no pictures are asked for.
        first: The number of the first episode.
    """

    def __init__(
        self,
        scenes: np.ndarray,
        settings: WorldSettings,
        rng: np.random.Generator,
        viewer: Viewer | None = None,
        first: int = 0,
    ) -> None:
        self.episodes = first + np.arange(len(scenes))
        self._simulator = Simulator(settings, scenes, rng)
        self._viewer = viewer
        self._collided = np.zeros(len(scenes), bool)

    def pictures(self, rows: slice) -> np.ndarray:
        assert self._viewer is not None
        return self._viewer.pictures(self._simulator.scenes[rows], self.episodes[rows])

    def tool_poses(self) -> np.ndarray:
        return tool_poses(self._simulator.scenes)

    def facts(self) -> Facts:
        return Facts(self._simulator.scenes, self._collided)

    def act(self, actions: np.ndarray) -> np.ndarray:
        moving = actions != WAIT
        outcomes = self._simulator.move(actions, moving)
        self._simulator.disturb(moving & (outcomes == Outcome.RUNNING))
        self._collided |= outcomes == Outcome.COLLISION
        if self._viewer is not None:
            self._collided |= moving & self._viewer.shows_hand(self.episodes)
        return ~self._simulator.task.geometry.on_surface(self.tool_poses())

    def keep(self, which: np.ndarray) -> None:
        super().keep(which)
        self._simulator.keep(which)
        self._collided = self._collided[which]


class CellArena(Arena):
    """One episode in a cell, from the scene that is on its table.

    Args:
        cell: Real or simulated. Its driver refuses a push that would leave the surface.
        witness: The same cell if it is simulated, to be asked what really happened.
    """

    def __init__(self, cell: Cell, witness: SimulatedCell | None = None) -> None:
        self.episodes = np.arange(1)
        self._cell = cell
        self._witness = witness
        self._tool = cell.refresh()

    def pictures(self, rows: slice) -> np.ndarray:
        return self._cell.picture()[None]

    def tool_poses(self) -> np.ndarray:
        x, y = self._tool
        return np.array([[x, y, 0.0]])  # No cell turns the fork.

    def facts(self) -> Facts | None:
        if self._witness is None:
            return None
        ground_truth = self._witness.ground_truth()
        return Facts(ground_truth.scenes, np.array([ground_truth.collided]))

    def act(self, actions: np.ndarray) -> np.ndarray:
        (action,) = actions.tolist()
        if action == WAIT:
            self._tool = self._cell.refresh()
        else:
            self._tool = self._cell.push(action)
        return np.zeros(1, bool)
