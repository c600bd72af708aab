"""Who stands by a real or rehearsed cell that a Python program drives."""

from __future__ import annotations

from typing import Callable

import numpy as np

from baxter_push.cell.interface import GroundTruth
from baxter_push.cell.operator import Judge
from baxter_push.cell.terminal import TerminalOperator
from baxter_push.config import Config
from baxter_push.envs.remote_cell import RemoteCell
from baxter_push.task.rules import Rules, at_goals


class RehearsalOperator:
    """The Judge of a fake robot. It sees the fake's table, as a person would, and the agent does not.

    Args:
        lay_out: Puts a new scene on that table or, if given True, the cube in the fork.
        look: Says what is really there.
        rules: The success radius.
    """

    def __init__(self, lay_out: Callable[[bool], None], look: Callable[[], GroundTruth], rules: Rules) -> None:
        self._lay_out = lay_out
        self._look = look
        self._rules = rules

    def load_fork(self, tool: np.ndarray) -> None:
        self._lay_out(True)

    def lay_out(self, tool: np.ndarray) -> None:
        self._lay_out(False)

    def stand_clear(self, why: str) -> None:
        """It has no hands."""

    def approves(self, what: str) -> bool:
        return True

    def objects(self) -> bool:
        return self.on_target() or self.collided()

    def on_target(self) -> bool:
        return bool(at_goals(self._look().scenes, self._rules)[0])

    def collided(self) -> bool:
        return self._look().collided


def operator_for(cell: RemoteCell, config: Config) -> Judge:
    """A stand-in if ``cell`` is a rehearsal that was started with ``config``, or else the person at the terminal."""
    if cell.name == "rehearsal":
        return RehearsalOperator(cell.lay_out, cell.ground_truth, config.rules)
    return TerminalOperator()
