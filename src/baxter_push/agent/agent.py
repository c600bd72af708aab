"""Our agent: a policy, and what it remembers within an episode."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Sequence

import numpy as np

from baxter_push.agent.base import BaseAgent
from baxter_push.agent.fork_watch import ForkWatch
from baxter_push.agent.moves import Goal, Move, ToolPose
from baxter_push.errors import InputError
from baxter_push.policy.decision import BasePolicy, Decision
from baxter_push.policy.loading import load_policy

PATIENCE = 100  # Pictures in a row that it waits through before it gives up.
_MOST_TURN = math.radians(10)  # Of the fork from heading 0, which is all that a policy has seen.
_FIELDS_OF_VIEW = (5, 150)  # Degrees. Less is probably meant as radians.
_BLIND = "the policy cannot make out the tool, the cube and the target; check the camera and the table"


class Agent(BaseAgent):
    """Pushes the blue cube to the green square, and says when it is there.

    It waits while it cannot make out the scene, and gives up if the fork in the picture disagrees with the arm's.

    Example::

        agent = Agent.load()
        agent.reset()
        move = agent.act(picture, tool=(x, y, 0.0))

    Args:
        policy: What reads each picture.
    """

    def __init__(self, policy: BasePolicy) -> None:
        self.policy = policy
        self.reset()

    @classmethod
    def load(cls, path: Path | str | None = None, *, field_of_view: float | None = None) -> Agent:
        """Make an agent from a policy file.

        Args:
            path: A policy of ours, any ONNX file with the documented signature, or "paper" for the paper recipe's.
                The shipped policy if not given.
            field_of_view: Degrees over the height of your camera's pictures, if that is more than the task's 36.
                Only their middle is then used. A transferred policy knows its own camera.

        Raises:
            InputError: If the file cannot be used.
        """
        policy = load_policy(path)
        if field_of_view is None:
            return cls(policy)
        least, most = _FIELDS_OF_VIEW
        if not least < field_of_view < most:
            raise InputError(f"expected a field of view between {least} and {most} degrees, got {field_of_view}")
        return cls(policy.for_camera(field_of_view))

    @property
    def tells_arrival(self) -> bool:
        return self.policy.tells_arrival

    def reset(self, goals: Sequence[Goal] | None = None) -> None:
        """Begin a new episode.

        Args:
            goals: None is the paper's task. This agent knows no other, and refuses any goals.
        """
        if goals is not None:
            raise InputError("this agent takes no goals: it only pushes the blue cube to the green square")
        self._blind_pictures = 0
        self._fork = ForkWatch()

    def act(self, picture: np.ndarray, tool: ToolPose | None = None) -> Move:
        """Choose the next move: push, wait, done or give_up.

        Args:
            picture: RGB uint8, shape (height, width, 3), taken after the last move ended.
            tool: The measured (x, y, heading), in metres and radians in the table frame. Without it, a wrong camera
                goes unnoticed.

        Raises:
            InputError: If either is not of that form, or the fork is turned.
        """
        if tool is not None:
            _check_tool(tool)
        return self.respond(self.policy.decide(np.asarray(picture)), tool)

    def respond(self, decision: Decision, tool: Sequence[float] | None) -> Move:
        """The second half of ``act``, for callers who decide on many pictures at once.

        Args:
            decision: The policy's, on this agent's picture.
            tool: As for ``act``.
        """
        if not decision.visible:
            self._blind_pictures += 1
            if self._blind_pictures > PATIENCE:
                return Move("give_up", reason=_BLIND, outcome="blind", q=decision.q)
            return Move("wait", reason="cannot make out the scene", q=decision.q)
        self._blind_pictures = 0
        if tool is not None and decision.keypoints is not None:
            complaint = self._fork.complaint(decision.keypoints[0].tolist(), tool)
            if complaint:
                return Move("give_up", reason=complaint, outcome="camera_wrong", q=decision.q)
        if decision.arrived:
            return Move("done", reason="the cube is on the target", q=decision.q)
        return Move("push", decision.action, q=decision.q)


class GreedyAgent(Agent):
    """Always takes its policy's best push, as in the paper, and leaves the end of the episode to a referee."""

    @property
    def tells_arrival(self) -> bool:
        return False

    def respond(self, decision: Decision, tool: Sequence[float] | None) -> Move:
        return Move("push", decision.action, q=decision.q)


def _check_tool(tool: ToolPose) -> None:
    try:
        x, y, heading = map(float, tool)
    except (TypeError, ValueError):
        raise InputError(f"expected the tool as (x, y, heading), got {tool!r:.60}") from None
    if not math.isfinite(x + y + heading):
        raise InputError(f"expected the tool's pose to be finite, got {(x, y, heading)}")
    if abs(math.remainder(heading, math.tau)) > _MOST_TURN:
        raise InputError(f"the tool's heading is {heading:.2f} rad; this agent needs the fork open towards +y, at 0")
