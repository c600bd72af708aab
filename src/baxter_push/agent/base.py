"""What the episode loop needs of any agent."""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np

from baxter_push.agent.moves import Move, ToolPose


class BaseAgent(ABC):
    """Plays one episode at a time, from pictures and the tool's measured pose."""

    @property
    @abstractmethod
    def tells_arrival(self) -> bool:
        """Whether it says done by itself. If not, a referee or an operator must end its episodes."""

    @abstractmethod
    def reset(self) -> None:
        """Forget the last episode."""

    @abstractmethod
    def act(self, picture: np.ndarray, tool: ToolPose | None = None) -> Move:
        """Choose the next move.

        Args:
            picture: RGB uint8, shape (height, width, 3), taken after the last move ended.
            tool: The measured (x, y, heading), in metres and radians in the table frame.
        """
