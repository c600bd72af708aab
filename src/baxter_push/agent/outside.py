"""Other people's agents: any object with ``reset`` and ``act``."""

from __future__ import annotations

import inspect
from pathlib import Path
from typing import Any

import numpy as np

from baxter_push.agent.agent import Agent, GreedyAgent
from baxter_push.agent.base import BaseAgent
from baxter_push.agent.moves import Move, ToolPose
from baxter_push.errors import InputError
from baxter_push.policy.decision import BasePolicy

_CONTRACT = "an agent needs reset() and act(picture, tool)"


class OutsideAgent(BaseAgent):
    """Checks a user's agent, and turns its answers into moves.

    It may answer with a Move, with anything that has a Move's ``kind`` and ``action``, or with a bare action. One whose
    first answer is a bare action is taken not to tell arrival, unless it has a ``tells_arrival`` attribute.

    Args:
        theirs: The user's agent.
    """

    def __init__(self, theirs: Any) -> None:
        name = type(theirs).__name__
        if isinstance(theirs, type):
            raise InputError(f"got the class {theirs.__name__}; pass an instance of it")
        for method in ("reset", "act"):
            if not callable(getattr(theirs, method, None)):
                raise InputError(f"{_CONTRACT}, but a {name} has no {method}")
        try:
            inspect.signature(theirs.reset).bind()
            inspect.signature(theirs.act).bind(None, tool=None)
        except TypeError as error:
            raise InputError(f"{_CONTRACT}, but a {name} cannot be called that way: {error}") from None
        self.theirs = theirs
        self._tells_arrival: bool | None = getattr(theirs, "tells_arrival", None)

    @property
    def tells_arrival(self) -> bool:
        """False until it has said so, or has answered with a move."""
        return bool(self._tells_arrival)

    def reset(self) -> None:
        self.theirs.reset()

    def act(self, picture: np.ndarray, tool: ToolPose | None = None) -> Move:
        answer = self.theirs.act(picture.copy(), tool=tool)  # It may draw on its copy.
        is_move = hasattr(answer, "kind")
        if self._tells_arrival is None:
            self._tells_arrival = is_move
        if isinstance(answer, Move):
            return answer
        if is_move:
            return Move(answer.kind, getattr(answer, "action", None), reason=str(getattr(answer, "reason", "")))
        if getattr(answer, "shape", None) in ((), (1,)):  # As NumPy, torch and Stable-Baselines3 give one number.
            answer = answer.item()
        return Move("push", answer)


def as_agent(given: Any) -> BaseAgent:
    """The agent that a user means by ``given``: None for the shipped one, a path, a policy, or any agent."""
    if given is None or isinstance(given, (str, Path)):
        return Agent.load(given)
    if isinstance(given, BasePolicy):
        return Agent(given)
    if type(given) in (Agent, GreedyAgent):  # A subclass may have its own act, which must then be called.
        return given
    return OutsideAgent(given)
