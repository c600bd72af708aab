"""A cell as its users see it: a table with an arm and cameras, simulated or real."""

from __future__ import annotations

from typing import NamedTuple, Protocol

import numpy as np

from baxter_push.perception.clouds import Cloud


class GroundTruth(NamedTuple):
    """What a simulator knows, and an agent is never told."""

    scenes: np.ndarray  # Shape (1,).
    collided: bool
    untouched: bool  # Nothing has moved since the scene was set.


class Cell(Protocol):
    """Moves raise MotionError. Tool positions are (x, y) in the table frame, as the arm measures them."""

    tool: np.ndarray  # As the last move or refresh gave it.

    def picture(self) -> np.ndarray:
        """RGB, taken after the last move ended."""

    def cloud(self) -> Cloud:
        """Taken after this call began."""

    def refresh(self) -> np.ndarray:
        """Make the next picture one that was taken after now, and return the tool's position."""

    def push(self, action: int) -> np.ndarray:
        """Make one push, from 0 to 4, and return the tool's position once the arm is at rest."""

    def home(self, position: tuple[float, float] | None = None) -> np.ndarray:
        """Go up, across and down to ``position``, or to ``robot.home``, and return the tool's position."""


class SimulatedCell(Cell, Protocol):
    """A cell that can lay out its own scenes, and say where everything is."""

    def set_scene(self, scenes: np.ndarray | None = None) -> None:
        """Lay out a scene, shape (1,), or a random one. The arm jumps to its tool position."""

    def ground_truth(self) -> GroundTruth:
        """What is really on the table now."""
